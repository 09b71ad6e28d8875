"""Shape Unicode: its data, its codes, and a folder for each task on the frozen code."""
