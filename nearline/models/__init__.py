"""The estimators, and the encoding of columns that they share."""
