"""From a table's lines to rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A quote that no CSV writer leaves: single, and in the middle of a cell.
_BARE_QUOTE = re.compile(r'"(?<=[^\t\n"]")(?=[^\t\n"])')


class Dialect(NamedTuple):
    separator: str
    quoted: bool


class Record(NamedTuple):
    line: int  # Where it starts; a quoted cell may span lines.
    cells: list[str]


class BadQuote(Exception):
    """The message names the line."""


def dialects(head: list[str]) -> list[Dialect]:
    """The candidates, those whose separator is rare in prose first.

    Spreadsheets quote the cells of a tab-separated file, and most other programs do not.
    """
    tabs = Dialect("\t", quoted=not any(map(_BARE_QUOTE.search, head)))
    return [tabs, *(Dialect(separator, quoted=True) for separator in ";|,")]


def records(lines: Iterable[str], dialect: Dialect, strict: bool) -> Iterator[Record]:
    """The rows that are not empty. A lone `""` is kept: it is an empty text in one column."""
    csv.field_size_limit(2**31 - 1)  # The default refuses a cell of more than 128 KB.
    reader = csv.reader(
        ("\n" if line.isspace() else line for line in lines),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            if cells == [""] or any(map(str.strip, cells)):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadQuote(
            f"the quote opened on line {line} is never closed at the end of a cell. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error


def filled_width(cells: list[str]) -> int:
    """The number of cells, without the empty ones that spreadsheets add on the right."""
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=1)


def column(rows: list[Record], index: int) -> list[str]:
    return [row.cells[index].strip() for row in rows if index < len(row.cells)]


def usual_length(rows: list[Record]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=counts.__getitem__, default=0)


def regularity(rows: list[Record]) -> float:
    """The share of rows that have the usual number of cells, or 0 if that number is 1."""
    length = usual_length(rows)
    return sum(len(row.cells) == length for row in rows) / len(rows) if length > 1 else 0.0
