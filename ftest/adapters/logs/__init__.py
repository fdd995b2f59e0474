"""Chat logs, as other programs export them, read into conversations."""
