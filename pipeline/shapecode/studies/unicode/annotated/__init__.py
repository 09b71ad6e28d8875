"""Shapes with parts or keypoints, as segmentation and keypoints share them."""

# In place of a variant's name: our point codes on the lead variant's code, and the baselines.
LOCAL = "local"
