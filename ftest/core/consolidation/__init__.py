"""Each turn's Result, merged into one memory.

A `Store` is all that is remembered, and can be saved and restored. A `Consolidator` takes one conversation
into it: the `Cast` turns the model's handles into the keys of the `Roster`, a `FactBook` settles the
statements, and a `GapBook` keeps the follow-ups.
"""
