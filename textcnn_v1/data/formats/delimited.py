"""CSV and TSV: which separator and quote a file has, and its rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from textcnn_v1.data.formats.columns import (
    TEXT_NAMES,
    expected_names,
    is_header,
    plain,
)
from textcnn_v1.data.formats.header import kind
from textcnn_v1.data.formats.table import Row, Table

_SEPARATORS = "\t;|,"  # Those that are rare in prose first.
_NO_SEPARATOR = "\udc80"  # No decoded line holds it.
_BARE_QUOTE = re.compile(r'[^\t"]"[^\t\r\n"]')  # No CSV writer leaves one of these.
_QUOTED = re.compile(r'"([^"]|"")+"')


def find_separator(table: Table, head: list[str]) -> str:
    """The one that makes a header, else the most regular rows. "" if there is one column."""
    regular = {}
    for mark in _SEPARATORS:
        rows = [row for row in _split(table, head, mark) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        if any(is_header(row, table.options) for row in rows[: 20 if share > 0.5 else 1]):
            return mark
        if share > 0.5 and (table.labelled or mark not in ",;" or not _spaced(rows)):
            regular[mark] = share
    one_name = {*TEXT_NAMES, *expected_names(table.options)}
    if plain("".join(head[:1]).strip('"\r\n')) in one_name:
        return ""
    return max(regular, key=regular.__getitem__, default="")


def delimited_rows(table: Table, lines: Iterable[str], head: list[str], mark: str) -> Iterator[Row]:
    table.form = f"table separated by {mark!r}" if mark else "table of one column"
    if mark == "\t" and table.options.quote is None and any(map(_BARE_QUOTE.search, head)):
        quoted = [c for line in head for c in line.strip().split("\t") if _QUOTED.fullmatch(c)]
        if any('""' in c[1:-1] or c in head[0] for c in quoted):
            raise table.error(
                "it has quotes both around cells and bare inside them. Pass --quote none if all "
                "are part of the texts, and --quote '\"' if not."
            )
    spaced, end = _spaced(list(_split(table, head[:20], mark))), 0
    whole = [row for row in _split(table, head, mark) if not re.search("[\r\n]", "".join(row))]
    usual = {(len(row), i, kind(cell)) for row in whole for i, cell in enumerate(row)}
    reader = _split(table, head, mark, lines, skipinitialspace=spaced, strict=True)
    try:
        for cells in reader:
            start, end = end + 1, reader.line_num
            if end > start and table.options.quote is None and _holds_rows(cells, mark, usual):
                raise table.error(
                    f"opens a quote that runs to line {end}, over what look like rows. Pass "
                    "--quote none if quotes are part of the texts, and --quote '\"' if not.",
                    start,
                )
            yield start, cells
    except csv.Error:
        raise table.error(
            f"the quote opened on line {end + 1} is never closed at the end of a cell. Close it, "
            'and write each quote inside as "". If quotes are part of the texts, pass --quote none.'
        ) from None


def _split(table: Table, head: list[str], mark: str, lines: Iterable[str] = (), **how: Any) -> Any:
    """Spreadsheets quote the cells of a tab-separated file, and most other programs do not."""
    quote = table.options.quote
    if quote is None:
        quote = "" if mark == "\t" and any(map(_BARE_QUOTE.search, head)) else '"'
    csv.field_size_limit(2**31 - 1)  # The default refuses a cell of more than 128 KB.
    quotechar = quote if quote and quote != mark else None
    return csv.reader(lines or head, delimiter=mark or _NO_SEPARATOR, quotechar=quotechar, **how)


def _spaced(rows: list[list[str]]) -> bool:
    """Whether a space follows the separator, as in prose: in the first row, and in most."""
    spaces = [row[1].startswith(" ") for row in rows if len(row) > 1 and row[1].strip()]
    return bool(spaces) and spaces[0] and 2 * sum(spaces) > len(spaces)


def _holds_rows(cells: list[str], mark: str, usual: set[tuple[int, int, str]]) -> bool:
    """Whether each line of a record is a whole row, with a label or a number in its place."""
    rows = [line.split(mark or _NO_SEPARATOR) for line in re.split("[\r\n]+", mark.join(cells))]
    if (width := len(cells)) == 1 or any(len(row) != width for row in rows):
        return False
    known = (all((width, i, kind(row[i])) in usual for row in rows[:2]) for i in range(width))
    return any(known) or (mark == "\t" and len(rows) > 2)
