"""Only `provenance` is here, where a user's own tables import it from."""
