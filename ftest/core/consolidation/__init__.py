"""Each turn's Result, merged into one Memory."""
