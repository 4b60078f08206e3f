"""The check that stops a change which makes a model worse."""
