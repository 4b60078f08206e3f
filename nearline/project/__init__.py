"""The DVC project around the library: creating it and keeping it tidy."""
