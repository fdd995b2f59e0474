"""A Run, written for people and for other programs."""
