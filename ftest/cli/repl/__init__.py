"""The REPL of `ftest record`.

`loop` takes lines from the `prompt` or from a pipe (`piped`). Each is one of the `commands`, or a turn for
the `recording`.
"""
