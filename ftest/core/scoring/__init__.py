"""A Memory graded against gold. `score.score` is the way in, and takes these steps:

1. `sides` puts gold and the memory in one form, in which a statement is a Claim.
2. `pairing` decides who is who.
3. `statements` marks each statement found, missed, extra or forbidden, by the rules in `matches`.
4. `asking` marks the follow-ups.
5. `remembered` takes the first three steps again, with the household's whole memory.

Throughout, what is `wanted` is gold's and what is `given` is the memory's. So a `gold_handle` is paired with
a `given_handle`. `right_answer`, `household_answer` and `damage` make answers out of gold, and `classic` is a
score of its own.
"""
