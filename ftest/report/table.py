"""Columns of plain text."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]], *, last_is_text: bool = False) -> list[str]:
    """Labels to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    texts = (0, len(widths) - 1) if last_is_text else (0,)
    return [
        "  ".join(
            cell.ljust(widths[column]) if column in texts else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]
