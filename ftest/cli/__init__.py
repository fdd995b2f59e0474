"""The commands. Only here are exit codes chosen."""
