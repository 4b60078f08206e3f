"""What a careful reviewer would point out about a run."""
