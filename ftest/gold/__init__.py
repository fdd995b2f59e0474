"""Making gold, and mending it. Nothing here reads a key or prints a line; `cli/editing/` does that.

`labelling` drafts one fixture's gold from models' answers, and `reviewing` settles a run's misses in the
gold of many. Both decide on a `Worksheet`, and both go through the one `EditingSession`.
"""
