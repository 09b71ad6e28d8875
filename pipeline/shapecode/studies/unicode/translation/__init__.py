"""Decoding between representations: the paper's Figures 3 and 4."""

# The baselines, by their names in tables.
NEAREST, LINEAR, TRUTH = "Nearest training shape", "Linear model", "The test shapes themselves"
MAX_TRAINING = 10_000  # shapes for the baselines, whose memory grows with the square of this
ONE_PIECE = 0.95  # of a shape's volume; a stray cell or two do not break it
