"""Retrieval: the paper's Table 4."""
