"""What the Snakefile needs: all settings, the wiring of its rules, and what surrounds a run."""
