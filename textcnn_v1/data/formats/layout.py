"""How a table is laid out, as told from its first lines: separator, header and columns."""

import re
from dataclasses import dataclass

from textcnn_v1.data.formats import headers
from textcnn_v1.data.formats.cells import (
    Dialect,
    Record,
    column,
    dialects,
    filled_width,
    records,
    regularity,
    usual_length,
)
from textcnn_v1.data.formats.columns import Columns, choose_columns, given_column, unclear
from textcnn_v1.data.formats.source import Source

_NOT_PROSE = re.compile(r"[\t|]|[,;]\S")  # In prose a space follows each comma.


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    width: int
    columns: Columns
    start: int = 1  # The lines before this one are titles and the header.
    header: list[str] | None = None


def find_layout(source: Source) -> Layout:
    head = source.head()
    tables = {dialect: list(records(head, dialect, strict=False)) for dialect in dialects(head)}
    for dialect, rows in tables.items():
        if not rows:  # Nothing but separators and blank lines.
            return Layout(dialect, 2, Columns(0, 1))
    tabs = next(iter(tables))
    best = max(tables, key=lambda dialect: regularity(tables[dialect]))

    for dialect, rows in tables.items():
        for i, row in enumerate(rows):
            # Below the first row, such names may be mere words in a text with commas.
            if headers.names_both_columns(row, source.options) and (
                i == 0 or (rows[i + 1 :] and regularity(rows[i:]) >= regularity(tables[best]))
            ):
                return _with_header(dialect, rows, row, source)

    rows = tables[best]
    lone_header = headers.header_of_one_column(tables[tabs], source.options)
    if regularity(rows) > 0.5 and lone_header != rows[0]:
        if header := headers.header_with_a_known_name(rows, source.options):
            return _with_header(best, rows, header, source)
        if columns := _given_columns(rows, source) or _guess_columns(rows, source):
            return _without_known_names(best, rows, columns, source)
        if source.labelled or any(map(_NOT_PROSE.search, head)):
            raise unclear(rows[0].cells, source)

    if source.labelled:
        raise source.error(
            "no column of labels was found. Start the file with the header text,label "
            "and put quotes around each text that holds a comma."
        )
    if lone_header:
        return _with_header(tabs, tables[tabs], lone_header, source)
    given_column(rows[0].cells[:1], source.options.text_column, source)  # Refuses any but 1.
    return Layout(tabs, 1, Columns(0, None))


def _with_header(dialect: Dialect, rows: list[Record], header: Record, source: Source) -> Layout:
    above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    width = filled_width(header.cells)
    for row in above:
        is_full = filled_width(row.cells) == width > 1
        if is_full and any(headers.comes_again(row, i, below) for i in range(width)):
            raise source.error(
                f"the header is on line {header.line}, below data on line {row.line}. "
                "Move it to the top."
            )
    columns = choose_columns(header.cells[:width], source)
    return Layout(dialect, width, columns, header.line + 1, header.cells)


def _without_known_names(
    dialect: Dialect, rows: list[Record], columns: Columns, source: Source
) -> Layout:
    width, (text, label) = _width(rows), columns
    if label is None:
        return Layout(dialect, width, columns)
    # A title has no text beside it, and is no other row's label.
    while rows[1:] and not any(column(rows[:1], text)):
        if headers.comes_again(rows[0], label, rows):
            break
        rows = rows[1:]
    if header := headers.header_with_unknown_names(rows, label, source):
        return Layout(dialect, width, columns, header.line + 1, header.cells)
    return Layout(dialect, width, columns, rows[0].line)


def _given_columns(rows: list[Record], source: Source) -> Columns | None:
    """The columns that the options number. In a table of two, one implies the other."""
    width = _width(rows)
    first = (rows[0].cells + [""] * width)[:width]
    text = given_column(first, source.options.text_column, source)
    label = given_column(first, source.options.label_column, source)
    if text is None and label is None:
        return None
    if width == 2 and label is not None and text is None:
        text = 1 - label
    if width == 2 and text is not None and label is None:
        label = 1 - text
    if text is None or text == label or (label is None and source.labelled):
        raise unclear(first, source)
    return Columns(text, label)


def _guess_columns(rows: list[Record], source: Source) -> Columns | None:
    """Of two columns, the label is the one that repeats itself, or else the shorter one."""
    if _width(rows) != 2:
        return None
    values = [column(rows, 0), column(rows, 1)]
    label, text = sorted((0, 1), key=lambda i: (len(set(values[i])), sum(map(len, values[i]))))
    distinct, count = len(set(values[label])), len(values[label])
    # Lines that need no labels may be prose, so it takes more to cut a piece off each.
    lenient = source.labelled and (distinct < count or count <= headers.FEW_ROWS)
    return Columns(text, label) if lenient or 2 * distinct <= count else None


def _width(rows: list[Record]) -> int:
    length = usual_length(rows)
    return max(filled_width(row.cells) for row in rows if len(row.cells) == length)
