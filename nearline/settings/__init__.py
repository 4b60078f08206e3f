"""params.yaml, and the checking of its values."""
