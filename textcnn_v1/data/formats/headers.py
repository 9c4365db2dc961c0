"""Which row of a table, if any, is its header."""

from collections import Counter

from textcnn_v1.data.formats.cells import Record, column, usual_length
from textcnn_v1.data.formats.columns import ID_NAMES, LABEL_NAMES, TEXT_NAMES, plain
from textcnn_v1.data.formats.source import ReadOptions, Source

FEW_ROWS = 5  # Too few to expect that a label repeats.
_TITLE_ROWS = 20  # How far down a header may be, unless it names both columns.
_LONGEST_NAME = 30


def names_both_columns(row: Record, options: ReadOptions) -> bool:
    names = {plain(cell) for cell in row.cells[:1000]}
    texts = names & (_named(options.text_column) or set(TEXT_NAMES))
    labels = names & (_named(options.label_column) or set(LABEL_NAMES))
    return bool(texts and labels) and len(texts | labels) > 1


def header_with_a_known_name(rows: list[Record], options: ReadOptions) -> Record | None:
    """`review` may also be a label, but then it comes again below or stands beside a long text."""
    sure = {"text"} | _named(options.text_column) | _named(options.label_column)
    likely = {*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES} - {""}
    length = usual_length(rows)
    for row in rows[:_TITLE_ROWS]:
        if len(row.cells) == length:
            known = sure | likely if _is_short(row) else sure
            named = [i for i, cell in enumerate(row.cells) if plain(cell) in known]
            if any(not comes_again(row, i, rows) for i in named):
                return row
    return None


def header_of_one_column(rows: list[Record], options: ReadOptions) -> Record | None:
    sure = _named(options.text_column) or {"text"}
    for row in rows[:_TITLE_ROWS]:
        known = {*sure, *TEXT_NAMES} if row is rows[0] else sure
        if len(row.cells) == 1 and plain(row.cells[0]) in known:
            return row
    return None


def header_with_unknown_names(rows: list[Record], label: int, source: Source) -> Record | None:
    """The first row, if its cells are short and its label is the only one that comes once."""
    first = rows[0]
    if len(rows) <= FEW_ROWS or not _is_short(first) or comes_again(first, label, rows):
        return None
    if not any(column([first], label)):
        return None
    if 1 not in Counter(column(rows[1:], label)).values():
        return first
    if source.options.text_column or source.options.label_column:
        return None
    raise source.error(
        f"it is not clear whether line {first.line} is a header. Choose --text-column and "
        "--label-column, by name if it is one and by number from 1 if it is not."
    )


def comes_again(row: Record, index: int, rows: list[Record]) -> bool:
    """Whether a different row has this cell too, as with labels but not with names or titles."""
    others = column([other for other in rows if other.cells != row.cells], index)
    return any(cell and cell in others for cell in column([row], index))


def _named(option: str | None) -> set[str]:
    return set() if option is None or option.isdecimal() else {plain(option)}


def _is_short(row: Record) -> bool:
    return all(len(cell) <= _LONGEST_NAME for cell in row.cells)
