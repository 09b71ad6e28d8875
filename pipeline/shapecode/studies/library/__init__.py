"""The workflow's stages and table for the ready code."""
