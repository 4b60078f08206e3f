"""Figures that only the report needs, from the saved models and their held-out predictions."""
