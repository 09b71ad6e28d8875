"""Keypoint correspondence: the paper's Figure 7."""
