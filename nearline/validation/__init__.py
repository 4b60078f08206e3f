"""Cross-validation, scores and the verdict between models."""
