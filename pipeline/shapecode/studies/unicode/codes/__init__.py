"""Training each variant, and its codes."""
