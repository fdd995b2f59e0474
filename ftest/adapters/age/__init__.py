"""Apache AGE."""
