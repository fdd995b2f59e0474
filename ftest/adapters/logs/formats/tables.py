"""Messages from a table with a row a message, and its columns found by their names."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from ftest.adapters.files.text import MAX_FILE_BYTES
from ftest.adapters.logs.formats import twilio
from ftest.adapters.logs.formats.doubts import Doubts
from ftest.adapters.logs.messages import NONE, Field, LeftOut, LogSettings, Message, Piece, plain
from ftest.core.errors import InputError
from ftest.core.phrasing import quoted

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50  # the most that may stand above the header
_FIELDS: tuple[Field, ...] = ("conversation", "role", "text", "date")
_PEOPLE: tuple[Field, ...] = ("household", "name")
_WITHOUT = {
    "conversation": f", or give {NONE} if the file is one conversation",
    "role": f", or give {NONE} if every row is the user's",
}


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]
    settings: LogSettings

    def fitting(self, wanted: Field) -> list[int]:
        """The columns whose names fit best."""
        ranks = (
            [column for column, cell in enumerate(self.cells) if plain(cell) in rank]
            for rank in self.settings.names(wanted)
        )
        return next(filter(None, ranks), [])

    @property
    def recognised(self) -> int:
        return sum(bool(self.fitting(wanted)) for wanted in _FIELDS)


def find_header(lines: Iterable[str], settings: LogSettings) -> Header | None:
    """The line, and the separator, that give the most known names; failing that, the most cells."""
    headers = (
        Header(number, separator, _cells(line, separator), settings)
        for number, line in enumerate(islice(lines, _TITLE_LINES), 1)
        for separator in _SEPARATORS
        if line.strip()
    )
    return max(headers, key=_likelihood, default=None)


def _likelihood(header: Header) -> tuple[int, int]:
    return header.recognised, 0 if header.recognised > 1 else sum(map(bool, header.cells))


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def table_pieces(
    lines: Iterator[str], path: str, settings: LogSettings, left_out: LeftOut
) -> Iterator[Piece]:
    top = list(islice(lines, _TITLE_LINES))
    header = find_header(top, settings)
    if header is None:
        return
    left_out["line", "above the header"] += sum(
        any(_cells(line, header.separator)) for line in top[: header.line - 1]
    )
    rows = _rows(chain(top[header.line :], lines), header, path)
    keys = [plain(cell) for cell in header.cells]
    if twilio.fits(keys, settings):
        yield from (twilio.piece(dict(zip(keys, cells, strict=False)), line) for line, cells in rows)
        return
    columns = _columns(header, path)
    clock = _clock_column(header, columns)
    conversation, doubts = "", Doubts(path, settings)
    unused = {key: column for column, key in enumerate(keys) if key and column not in columns.values()}
    for line, cells in rows:
        row = {wanted: cells[column] for wanted, column in columns.items()}
        conversation = row.get("conversation") or conversation  # a spreadsheet may give it only once
        date = row.get("date", "")
        if date and clock is not None and ":" not in date:
            date = f"{date} {cells[clock]}"
        message = Message(row.get("role", "user"), row["text"], date, row.get("name", ""))
        piece = Piece("row", line, [message], conversation, row.get("household", ""))
        if unused:
            doubts.check(piece, {key: cells[column] for key, column in unused.items()})
        yield piece
    doubts.ensure_no_edits()


def _columns(header: Header, path: str) -> dict[Field, int]:
    fitting = {wanted: header.fitting(wanted) for wanted in _FIELDS}
    columns = {wanted: found[0] for wanted, found in fitting.items() if found}
    used = {*columns.values(), _clock_column(header, columns)}
    taken = {column for wanted, column in columns.items() if wanted != "conversation"}
    for wanted in _PEOPLE:
        is_named = wanted in header.settings.columns
        fitting[wanted] = [column for column in header.fitting(wanted) if is_named or column not in taken][:1]
        if fitting[wanted]:
            columns[wanted] = fitting[wanted][0]
    used.add(columns.get("household"))
    # With no column to spare, there is none that could tell conversations apart.
    spare = any(cell and column not in used for column, cell in enumerate(header.cells))
    needed = {"text": True, "role": True, "conversation": spare}
    faults = []
    for wanted, found in fitting.items():
        given = header.settings.columns.get(wanted)
        if len(found) > 1:
            names = " or ".join(quoted(header.cells[column]) for column in found)
            faults.append(f"the {wanted} could be in {names}; choose with -{wanted}-column")
        elif not found and given and (given != NONE or wanted == "text"):
            faults.append(f"-{wanted}-column: no column is called {quoted(given)}")
        elif not found and not given and needed.get(wanted):
            faults.append(
                f"no {wanted} column is known; name it with -{wanted}-column{_WITHOUT.get(wanted, '')}"
            )
    if faults:
        shown = ", ".join(quoted(cell) for cell in header.cells[:30] if cell)
        raise InputError(
            *(f"{path}:{header.line}: {fault}" for fault in (*faults, f"the header has {shown}"))
        )
    return columns


def _clock_column(header: Header, columns: dict[Field, int]) -> int | None:
    """A column of times beside the column of dates."""
    times = (column for column, cell in enumerate(header.cells) if plain(cell) == "time")
    return next((column for column in times if column not in columns.values()), None)


def _rows(lines: Iterable[str], header: Header, path: str) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is neither empty nor the header again."""
    width = max(column for column, cell in enumerate(header.cells, 1) if cell)
    ends_with_text = header.fitting("text") == [width - 1]
    first_lines: dict[int, int] = {}  # by how many cells the row has
    for line, row in _split(lines, header, width, path):
        cells = [cell.strip().lstrip("\ufeff") for cell in row]
        if not any(cells) or cells[:width] == header.cells[:width]:
            continue
        # A separator in the text pushes the later cells along, and the one that is left over may be empty.
        first_lines.setdefault(len(cells), line)
        is_pushed = not ends_with_text and len(first_lines) > 1 and max(first_lines) > len(header.cells)
        if any(cells[width:]) or (is_pushed and len(cells) >= width):
            longest = first_lines[max(first_lines)] if is_pushed else line
            raise InputError(
                f"{path}:{longest}: the row has more cells than the header; "
                f"text that holds {header.separator!r} needs double quotes around it"
            )
        if len(cells) < width:
            raise InputError(
                f"{path}:{line}: the row has fewer cells than the header; give it a {header.separator!r} for "
                "each empty one, or put double quotes around text that runs over several lines"
            )
        yield line, cells


def _split(lines: Iterable[str], header: Header, width: int, path: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    with_next = pairwise(chain(lines, [""]))
    line = header.line + 1
    for first, following in with_next:
        # Many programs write tabs with no quoting, so that a quote is only a character. Between two full
        # rows, one that is left open does not run on.
        full = header.separator == "\t" and first.count("\t") >= width - 1
        alone = full and (not following or following.count("\t") >= width - 1)
        rest = () if alone else (text for text, _ in with_next)
        reader = csv.reader(
            chain([first], rest), delimiter=header.separator, skipinitialspace=True, strict=True
        )
        try:
            row = next(reader)
        except csv.Error:
            if not full or reader.line_num > 1:
                raise InputError(
                    f"{path}:{line}: a quoted cell is not closed where it ends; "
                    'write "" for a quote within one'
                ) from None
            row = first.split("\t")
        yield line, row
        line += reader.line_num
