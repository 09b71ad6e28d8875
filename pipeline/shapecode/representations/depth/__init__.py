"""What one depth camera sees of a shape. It is added to a trained model, and never decoded."""
