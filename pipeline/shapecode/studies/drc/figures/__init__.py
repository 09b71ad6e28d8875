"""One module for each figure of the benchmark."""
