"""A conversation with edits is a tree. What was said is the way from its root to the message shown last."""

from collections.abc import Mapping

from ftest.adapters.logs.formats.reading import LogReading, Record, scalar
from ftest.adapters.logs.sessions import EDITED_AWAY

_NO_PARENT = "00000000-0000-"  # how Claude's and LibreChat's ids for none begin


class BrokenTree(Exception):
    """The way from the last message does not reach the root."""


def shown_branch(
    reading: LogReading, nodes: Mapping[str, Record], parent_key: str, last: str = ""
) -> list[Record]:
    """Where the log does not name the `last` message, it is the newest that ends a branch."""
    parents = {name: scalar(node.get(parent_key)) for name, node in nodes.items()}
    inner = set(parents.values())
    if last not in nodes and not inner & nodes.keys():
        return list(nodes.values())  # an older export, which does not link its messages
    if last not in nodes:
        leaves = [name for name in reversed(parents) if name not in inner] or list(nodes)
        last = max(leaves, key=lambda name: reading.field(nodes[name], "date"))
    branch: dict[str, Record] = {}
    while last in nodes and last not in branch:
        branch[last], last = nodes[last], parents[last]
    is_cut_off = last and not last.startswith(_NO_PARENT) and len(inner - nodes.keys()) > 1
    if last in branch or is_cut_off:
        raise BrokenTree
    reading.left_out[EDITED_AWAY] += len(nodes) - len(branch)
    return list(reversed(branch.values()))
