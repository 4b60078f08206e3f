"""`make bench`: nearline beside its peers, on the same inputs and threads."""
