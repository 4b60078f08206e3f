"""The results that git holds at any revision, and which of them to keep."""
