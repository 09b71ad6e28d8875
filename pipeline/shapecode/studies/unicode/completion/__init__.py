"""Complete a shape from one view of a depth camera."""
