"""What is sent to a model, and with which settings."""
