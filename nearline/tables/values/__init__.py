"""What one cell means: a number, a duration, a date, a label or nothing."""
