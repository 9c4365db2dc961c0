"""Which row of a CSV file or a sheet is the header, and which rows are data."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from textcnn_v1.data.formats import columns
from textcnn_v1.data.formats.columns import FEW_ROWS, LABEL_NAMES, TEXT_NAMES, plain
from textcnn_v1.data.formats.table import Row, Table

_SURE = ("text", "label", *columns.ID_NAMES)
_NUMBERS = re.compile(r"[^\w]*\d[\d\W]*|\[.*\]")


def kind(cell: str) -> str:
    """All numbers, dates and lists are alike. Any other cell is only like itself."""
    return "0" if len(cell) < 200 and _NUMBERS.fullmatch(cell.strip()) else cell.strip()


def take_header(table: Table) -> Table:
    """Move the header into `names`, and leave the rows below it, all of one width."""
    head = {number: cells for number, cells in table.head() if _filled(cells)}
    told = table.options.header
    number = _find(table, head) if told is None and head else told or 0
    if number and number not in head:
        raise table.error("is empty, so --header cannot be there.", number)
    sample = [head[number]] if number else list(head.values()) or [["text", "label"]]
    ((length, _),) = Counter(map(len, sample)).most_common(1)
    width = max(_filled(cells) for cells in sample if len(cells) == length)
    if table.unit == "row" or any(_number(c) > width for c in table.options.chosen("text")):
        width = length  # A sheet's cells cannot spill, so those without a heading are kept.
    table.names = sample[0][:width] if number or not head else [""] * width
    table.rows = _body(table, dropwhile(lambda row: row[0] <= number, table.rows))
    return table


def _find(table: Table, head: dict[int, list[str]]) -> int:
    """The header's number, or 0. Only titles may be above it."""
    wide = {number: cells for number, cells in head.items() if _filled(cells) > 1} or head
    named = [n for n in list(wide)[:20] if columns.is_header(wide[n], table.options)]
    number = (named or list(wide))[0]
    row, width = wide[number], _filled(wide[number])
    below = [cells for n, cells in head.items() if n > number and cells != row]
    seen = [Counter(kind(r[i]) for r in below if i < len(r)) for i in range(len(row))]

    def recurs(cells: list[str]) -> bool:
        return any(c.strip() and kind(c) in kinds for c, kinds in zip(cells, seen, strict=False))

    expected = columns.expected_names(table.options)
    usual = {*expected, *TEXT_NAMES, *(LABEL_NAMES + columns.ID_NAMES[1:]) * (width > 1)}
    known = {plain(c): seen[i] for i, c in enumerate(row) if width == 1 or kind(c) not in seen[i]}
    known = {name: kinds for name, kinds in known.items() if name in usual}
    # `question` or `topic` may be a label, but not above texts, which are seldom all repeated.
    sure = any(n in _SURE or (n in TEXT_NAMES and 1 in known[n].values()) for n in known)
    short = all(len(c) <= 30 and len(c.split()) < 4 for c in row)
    words = all(len(c.split()) < 2 and len(c.encode()) < 25 for c in row)
    numbered = [c for c in row if c] in (["0", "1"], ["0", "1", "2"])  # As pandas writes them.
    odd_one_out = len(below) >= FEW_ROWS and any(s and 1 not in s.values() for s in seen)

    above = [cells for n, cells in head.items() if n < number]
    set_apart = number - 1 not in head and not any(map(recurs, above))
    if set_apart or (number == min(wide) and (len(above) <= 1 or table.labelled)):
        if len(known) > 1 or numbered or expected & known.keys():
            return number
        if known and (width == 1 or words or sure + short + (width > 2) > 1):
            return number
        if width > 1 and (recurs(row) or (len(below) < FEW_ROWS and not short)):
            return 0
        if width > 1 and odd_one_out and words:
            return number
    raise table.error(
        f"it is not clear whether {table.unit} {number}, {str(row)[1:-1]:.80}, is the header. "
        f"Pass --header {number} if it is, another number for another {table.unit}, or "
        "--header none if every row is data."
    )


def _body(table: Table, rows: Iterator[Row]) -> Iterator[Row]:
    """An empty row is no example, but among texts to label it keeps its place."""
    names, width, empty = table.names, len(table.names), list[Row]()
    optional = {*LABEL_NAMES, *(plain(str(name)) for name in table.options.chosen("label"))}
    least = width - (width > 1 and plain(names[-1]) in optional)
    for number, cells in rows:
        if not (cells and (cells[0].strip() or _filled(cells))):
            empty += [] if table.labelled else [(number, cells)]
            continue
        if empty:  # Beside a blank line, rows of bare separators are only spacing.
            if width == 1 or all(len(row) > 1 for _, row in empty):
                yield from ((n, (row + [""] * width)[:width]) for n, row in empty)
            empty = []
        if len(cells) != width:
            if len(cells) < least or _filled(cells) > width:
                raise table.error(
                    f"has {len(cells)} cells, not {width}. Put quotes around a text that holds "
                    "the separator, or say how the file is written: --quote, --separator or "
                    "--header. Text that runs on under empty headings needs a --text-column each.",
                    number,
                )
            cells = (cells + [""])[:width]
        if cells != names or not table.labelled:  # Joined files repeat their header.
            yield number, cells
    yield from (row for row in empty if width == 1 and row[1] == [""])


def _filled(cells: list[str]) -> int:
    """The number of cells, without the empty ones that spreadsheets add on the right."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _number(column: str | int) -> int:
    return int(column) if re.fullmatch(r"\d{1,9}", str(column)) else 0
