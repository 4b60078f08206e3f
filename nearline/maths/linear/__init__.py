"""Least squares, ridge and logistic regression, and the errors of their coefficients."""
