"""What can be asked of a memory."""
