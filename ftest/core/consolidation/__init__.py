"""Each turn's Result, merged into one memory.

A `Store` is all that a household remembers, and can be saved and restored. A `Consolidator` takes one
conversation into it:

- before a turn, `speakers` settles who is talking, and the `Briefing` chooses what the model is shown;
- the `Cast` turns the model's `handles` into the keys of the `Roster`, `recognising` whom they mean;
- a `FactBook` settles the statements in its `Ledger`, and a `GapBook` keeps the follow-ups;
- `redescribing` keeps descriptions in step with ties, and `forgetting` erases, with all `traces`.
"""
