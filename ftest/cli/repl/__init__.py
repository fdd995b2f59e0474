"""The REPL of `ftest record`."""
