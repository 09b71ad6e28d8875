"""Every matcher on every set of deformable shapes."""
