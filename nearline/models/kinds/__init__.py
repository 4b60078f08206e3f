"""The kinds of model, and what only they need."""
