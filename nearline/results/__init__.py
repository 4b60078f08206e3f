"""The records that stages hand on, and where they are kept."""
