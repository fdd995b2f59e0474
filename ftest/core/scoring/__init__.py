"""A Memory graded against gold: who is who, what matches, and why something missed."""
