"""The hybrid: a curve for each feature, and neighbours that correct what the curves miss."""
