"""Numerical methods on arrays. Nothing here knows of tables, DVC or plots."""
