"""What every part shares: errors, settings, in-memory tables and file writing."""
