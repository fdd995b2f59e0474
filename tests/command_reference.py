"""Prints docs/commands.md from the program's own help."""

from ftest.cli.main import SUBCOMMANDS
from tests.support import ftest

SAME_EVERY_TIME = {"COLUMNS": "112", "PYTHONHASHSEED": "0"}  # typer keeps -h and -help in a set


def reference():
    parts = ["# Commands\n\nWritten by `make docs` from the program's own help.\n"]
    for command in ((), *((name,) for name in SUBCOMMANDS)):
        shown = ftest(*command, "--help", env=SAME_EVERY_TIME, fresh=True).stdout.rstrip()
        parts.append(f"## {' '.join(('ftest', *command))}\n\n```text\n{shown}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
