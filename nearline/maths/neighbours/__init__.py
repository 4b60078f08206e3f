"""Exact nearest-neighbour search and averaging."""
