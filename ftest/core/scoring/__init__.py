"""The parts of a score: the two sides, what may match, who is who, and why something missed."""
