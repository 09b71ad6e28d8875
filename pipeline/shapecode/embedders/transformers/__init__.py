"""Public image and text models, run on the parts of a picture that show the shape."""
