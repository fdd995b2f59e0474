"""Prints docs/commands.md from the program's own help, with each flag that commands share said once."""

import re
import textwrap
from collections import Counter

from ftest.cli.main import SUBCOMMANDS
from tests.support import ftest

WIDTH = 112
SAME_EVERY_TIME = {"COLUMNS": str(WIDTH), "PYTHONHASHSEED": "0"}  # typer keeps -h and -help in a set
HELP_COLUMN = 30
INTRODUCTION = """# Commands

Written by `make docs` from the program's own help, which `-h`, `-help` or `--help` shows."""


def read_help(*command):
    """A command's usage and description, and its arguments and flags as (name, help)."""
    shown = ftest(*command, "--help", env=SAME_EVERY_TIME, fresh=True).stdout
    about, *sections = re.split(r"^(?:Arguments|Options|Commands):\n", shown, flags=re.M)
    entries = []
    for entry in re.findall(r"^  (\S.*(?:\n   .*)*)", "".join(sections), re.M):
        name, *lines = re.split(r"\s{2,}", entry)
        if "--help" not in name:
            entries.append((name, " ".join(lines)))
    return about.strip(), entries


def listed(entries):
    return "\n".join(
        textwrap.fill(
            text,
            WIDTH,
            initial_indent=f"  {name}  ".ljust(HELP_COLUMN),
            subsequent_indent=" " * HELP_COLUMN,
            break_on_hyphens=False,
        )
        for name, text in entries
    )


def section(title, *paragraphs):
    text = "\n\n".join(filter(None, paragraphs))
    return f"## {title}\n\n```text\n{text}\n```"


def reference():
    commands = {name: read_help(name) for name in SUBCOMMANDS}
    uses = Counter(entry for _, entries in commands.values() for entry in entries)
    shared = {}  # by name; of two wordings of one flag, only the commoner is shared
    for (name, text), count in uses.most_common():
        if count > 1:
            shared.setdefault(name, text)

    parts = [INTRODUCTION, section("ftest", read_help()[0])]
    for command, (about, entries) in commands.items():
        own = [(name, text) for name, text in entries if shared.get(name) != text]
        flags = [name.split()[0] for name, text in entries if shared.get(name) == text and name[0] == "-"]
        parts.append(section(f"ftest {command}", about, listed(own)))
        if flags:
            parts.append(f"[Shared flags](#shared-flags): `{' '.join(flags)}`")
    parts.append(section("Shared flags", listed(shared.items())))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
