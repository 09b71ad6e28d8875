"""Part labels: the paper's Table 3, and our code for each point."""
