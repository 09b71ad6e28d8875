"""Classifiers on the frozen code: the paper's Tables 1 and 2."""
