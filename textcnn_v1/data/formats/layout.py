"""How a table is laid out, as told from its first lines: separator, header and columns."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from textcnn_v1.data.formats.cells import Dialect, Record, dialects, filled_width, records
from textcnn_v1.data.formats.columns import (
    LABEL_NAMES,
    TEXT_NAMES,
    Columns,
    choose_columns,
    given_column,
    names_sought,
    plain,
    unclear,
)
from textcnn_v1.data.formats.source import Source

_TITLE_ROWS = 20  # How far down a header may be.
_LONGEST_NAME = 30
_FEW_ROWS = 5  # Too few to expect that a label repeats.
_SEPARATOR_NOT_PUNCTUATION = re.compile(r"\t|\||[,;][^\s\d]|\D[,;]\d|^\d+[,;]\d+[,;]")


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    width: int
    columns: Columns
    header: Record | None = None  # Rows above it are titles.


def find_layout(source: Source) -> Layout:
    head = source.head()
    tables = {dialect: list(records(head, dialect, strict=False)) for dialect in dialects(head)}
    if not all(tables.values()):
        return Layout(next(d for d, rows in tables.items() if not rows), 2, Columns(0, 1))
    text_names = {*names_sought(source.options.text_column, TEXT_NAMES)}
    label_names = {*names_sought(source.options.label_column, LABEL_NAMES)}

    # A row that names both columns is the header, however ragged the rest is.
    for dialect, rows in tables.items():
        for row in rows:
            names = _names(row)
            if len(names) > 1 and names & text_names and names & label_names:
                return _with_header(dialect, rows, row, source)

    dialect = max(tables, key=lambda dialect: regularity(tables[dialect]))
    rows = tables[dialect]
    if regularity(rows) > 0.5 and not _is_lone_name(rows[0], text_names):
        width = _usual_length(rows)
        for row in rows[:_TITLE_ROWS]:
            if len(row.cells) == width and _is_header(row, rows, text_names | label_names):
                return _with_header(dialect, rows, row, source)
        columns = _given_columns(rows, source) or _guess_columns(rows, source)
        if columns:
            return _without_known_names(dialect, rows, columns, source)
        if source.labelled or any(map(_SEPARATOR_NOT_PUNCTUATION.search, head)):
            raise unclear(rows[0].cells, source)
    return _one_column(*next(iter(tables.items())), text_names, source)


def regularity(rows: list[Record]) -> float:
    """The share of rows that have the usual number of cells, or 0 if that number is 1."""
    length = _usual_length(rows)
    return sum(len(row.cells) == length for row in rows) / len(rows) if length > 1 else 0.0


def _usual_length(rows: list[Record]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=counts.__getitem__, default=0)


def _width(rows: list[Record]) -> int:
    length = _usual_length(rows)
    return max(filled_width(row.cells) for row in rows if len(row.cells) == length)


def _column(rows: list[Record], index: int) -> list[str]:
    return [row.cells[index].strip() for row in rows if index < len(row.cells)]


def _names(row: Record) -> set[str]:
    return {plain(cell) for cell in row.cells if len(cell) < 200} - {""}


def _is_lone_name(row: Record, names: set[str]) -> bool:
    return len(row.cells) == 1 and bool(_names(row) & names)


def _shares_a_value(row: Record, rows: list[Record]) -> bool:
    """Data rows share their labels with others. Headers and titles share nothing."""
    others = [other for other in rows if other.cells != row.cells]
    cells = (cell.strip() for cell in row.cells)
    return any(cell and cell in _column(others, i) for i, cell in enumerate(cells))


def _is_header(row: Record, rows: list[Record], known: set[str]) -> bool:
    short = all(len(cell) <= _LONGEST_NAME or plain(cell) in known for cell in row.cells)
    return short and bool(_names(row) & known) and not _shares_a_value(row, rows)


def _with_header(dialect: Dialect, rows: list[Record], header: Record, source: Source) -> Layout:
    above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    width = filled_width(header.cells)
    for row in above:
        if filled_width(row.cells) == width > 1 and _shares_a_value(row, below):
            raise source.error(
                f"the header is on line {header.line}, below data on line {row.line}. "
                "Move it to the top."
            )
    return Layout(dialect, width, choose_columns(header.cells[:width], source), header)


def _given_columns(rows: list[Record], source: Source) -> Columns | None:
    """The options' columns. In a table of two, one option implies the other."""
    first = (rows[0].cells + [""] * _width(rows))[: _width(rows)]
    text = given_column(first, source.options.text_column, source)
    label = given_column(first, source.options.label_column, source)
    if len(first) == 2:
        text = 1 - label if text is None and label is not None else text
        label = 1 - text if label is None and text is not None else label
    if text is None or text == label or (label is None and source.labelled):
        if text is None and label is None:
            return None
        raise unclear(first, source)
    return Columns(text, label)


def _guess_columns(rows: list[Record], source: Source) -> Columns | None:
    """Of two columns, the label is the one that repeats itself, or else the shorter one."""
    if _width(rows) != 2:
        return None
    values = [_column(rows, 0), _column(rows, 1)]
    label, text = sorted((0, 1), key=lambda i: (len(set(values[i])), sum(map(len, values[i]))))
    distinct, count = len(set(values[label])), len(values[label])
    # Without labels the lines may be prose, so it takes more to cut a piece off each.
    plausible = 2 * distinct <= count or (source.labelled and distinct < max(count, _FEW_ROWS + 1))
    return Columns(text, label) if plausible else None


def _without_known_names(
    dialect: Dialect, rows: list[Record], columns: Columns, source: Source
) -> Layout:
    """The first row is data, unless its cells are short and its label alone never comes again."""
    first, header = rows[0], None
    if columns.label is not None and all(0 < len(c) <= _LONGEST_NAME for c in first.cells[:2]):
        counts = Counter(_column(rows, columns.label))
        lone = [label for label, count in counts.items() if count == 1]
        if _column([first], columns.label) == lone[:1] != [] and len(rows) > _FEW_ROWS:
            if len(lone) == 1:
                header = first
            elif not (source.options.text_column or source.options.label_column):
                raise source.error(
                    f"it is not clear whether line {first.line} is a header. Choose --text-column "
                    "and --label-column, by name if it is one and by number from 1 if it is not."
                )
    return Layout(dialect, _width(rows), columns, header)


def _one_column(tabs: Dialect, rows: list[Record], text_names: set[str], source: Source) -> Layout:
    if source.labelled:
        raise source.error(
            "no column of labels was found. Start the file with the header text,label "
            "and put quotes around each text that holds a comma."
        )
    for row in rows[:_TITLE_ROWS]:
        if _is_lone_name(row, text_names if row is rows[0] else text_names & {"text"}):
            return _with_header(tabs, rows, row, source)
    given_column(rows[0].cells[:1], source.options.text_column, source)
    return Layout(tabs, 1, Columns(0, None))
