"""The stages, tables and figures of the workflow: a folder for each paper, and in it each task."""
