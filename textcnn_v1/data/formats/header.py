"""Which row of a CSV file or a sheet is the header, and which rows are data."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from textcnn_v1.data.formats.columns import (
    FEW_ROWS,
    ID_NAMES,
    LABEL_NAMES,
    TEXT_NAMES,
    expected_names,
    is_header,
    plain,
)
from textcnn_v1.data.formats.table import ReadOptions, Row, Table

_USUAL = {*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES}
_NUMBERS = re.compile(r"[^\w]*\d[\d\W]*|\[.*\]")


def kind(cell: str) -> str:
    """All numbers, dates and lists are alike. Any other cell is only like itself."""
    return "0" if len(cell) < 200 and _NUMBERS.fullmatch(cell.strip()) else cell.strip()


def take_header(table: Table) -> Table:
    """Move the header into `names`, and leave the rows below it, all of one width."""
    head = {number: cells for number, cells in table.head() if _filled(cells)}
    told = table.options.header
    number = _find_header(table, head) if told is None and head else told or 0
    if number and number not in head:
        raise table.error("is empty, so --header cannot be there.", number)
    sample = [head[number]] if number else list(head.values()) or [["text"]]
    ((length, _),) = Counter(map(len, sample)).most_common(1)
    width = max(_filled(cells) for cells in sample if len(cells) == length)
    beyond = set(map(str, range(width + 1, length + 1)))
    if table.unit == "row" or beyond & set(map(str, table.options.chosen("text"))):
        width = length  # A sheet's cells cannot spill, so those without a heading are kept.
    table.names = sample[0][:width] if number or not head else [""] * width
    # Labelled examples under a title are a report, whose empty rows are only spacing.
    report = number > min(head, default=0) and any(plain(n) in LABEL_NAMES for n in table.names)
    rows = dropwhile(lambda row: row[0] <= number, table.rows)
    table.rows = _body(table, rows, keep_empty=not (table.labelled or report))
    return table


def _find_header(table: Table, head: dict[int, list[str]]) -> int:
    """The header's number, or 0. Only titles may be above it."""
    wide = [number for number, cells in head.items() if _filled(cells) > 1] or list(head)
    number = next((n for n in wide[:20] if is_header(head[n], table.options)), wide[0])
    row, above = head[number], [cells for n, cells in head.items() if n < number]
    below = [cells for n, cells in head.items() if n > number and cells != row]
    seen = [Counter(kind(r[i]) for r in below if i < len(r)) for i in range(len(row))]
    set_apart = number - 1 not in head and not any(_recurs(cells, seen) for cells in above)
    if set_apart or (number == wide[0] and (len(above) <= 1 or table.labelled)):
        if _has_headings(row, seen, table.options):
            return number
        if _has_values(row, seen) or table.options.separator == "":
            return 0
    raise table.error(
        f"it is not clear whether {table.unit} {number}, {str(row)[1:-1]:.80}, is the header. "
        f"Pass --header {number} if it is, another number for another {table.unit}, or "
        f"--header none if every row is data.{table.whole_lines}"
    )


def _has_headings(row: list[str], seen: list[Counter[str]], options: ReadOptions) -> bool:
    """Whether a row is surely the header. `seen` counts the values below each of its cells."""
    if _filled(row) == 1:
        return plain(row[0]) in {*TEXT_NAMES, *expected_names(options)}
    names = [plain(c) for c, values in zip(row, seen, strict=True) if kind(c) not in values]
    short = [name for name in names if len(name.split()) < 4]
    usual = {name for name in short if {name, *name.split()[-1:]} & {*_USUAL, "feedback"}}
    if len(usual) > 1 or expected_names(options).intersection(names) or _is_series(row):
        return True
    if _recurs(row, seen):
        return False
    longest = max(range(len(row)), key=lambda i: sum(map(len, seen[i])))
    if plain(row[longest]) in TEXT_NAMES and seen[longest]:
        return True
    # `question` or `topic` may be a label, but hardly that of a text of one word.
    if all(len(name.split()) < 2 and len(name.encode()) < 25 for name in names):
        return bool(usual) or _all_repeat(seen)
    return bool(usual) and short == names and _filled(row) > 2


def _has_values(row: list[str], seen: list[Counter[str]]) -> bool:
    """Whether a row is surely data: its label comes again or, in a tiny table, it is a sentence."""
    if _filled(row) == 1:
        return False
    if any(plain(c) in _USUAL and kind(c) not in seen[i] for i, c in enumerate(row)):
        return False
    tiny = seen[0].total() < FEW_ROWS and not _all_repeat(seen)
    return _recurs(row, seen) or (tiny and any(len(c.split()) > 3 and "?" not in c for c in row))


def _recurs(row: list[str], seen: list[Counter[str]]) -> bool:
    return any(c.strip() and kind(c) in values for c, values in zip(row, seen, strict=False))


def _all_repeat(seen: list[Counter[str]]) -> bool:
    """Whether a column has each of its values twice or more, so that a lone one stands out."""
    return any(values.total() - values[""] > 3 and 1 not in values.values() for values in seen)


def _is_series(row: list[str]) -> bool:
    """As programs name columns: `0,1`, `v1,v2` or `Column 1,Column 2`."""
    names = list(filter(None, map(plain, row)))
    stem = "".join(names[:1])[:-1]
    return len(names) > 1 and any(
        names == [f"{stem}{first + i}" for i in range(len(names))] for first in (0, 1)
    )


def _body(table: Table, rows: Iterator[Row], keep_empty: bool) -> Iterator[Row]:
    """A blank line is a row only in a table of one column, and not at its end."""
    names, width, blank = table.names, len(table.names), 0
    optional = {*LABEL_NAMES, *(plain(str(name)) for name in table.options.chosen("label"))}
    least = width - (width > 1 and plain(names[-1]) in optional)
    for number, cells in rows:
        if not (cells and (cells[0].strip() or _filled(cells))):
            if not keep_empty or len(cells) < min(width, 2):
                blank += keep_empty and width == 1
                continue
            cells = (cells + [""] * width)[:width]
        if blank:
            yield from ((n, [""]) for n in range(number - blank, number))
            blank = 0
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


def _filled(cells: list[str]) -> int:
    """The number of cells, without the empty ones that spreadsheets add on the right."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)
