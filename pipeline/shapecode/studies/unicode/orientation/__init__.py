"""Finding which way up a user's shape is."""
