"""From a typed table to the matrix that a model learns from."""
