"""Applying a saved model to the rows of a file."""
