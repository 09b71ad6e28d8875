"""From a set of classes to rasters and splits."""
