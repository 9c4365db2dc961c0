"""CSV and TSV."""

import re
from collections.abc import Iterator

from textcnn_v1.data.formats.cells import BadQuote, dialects, filled_width, records, regularity
from textcnn_v1.data.formats.columns import (
    ID_NAMES,
    LABEL_NAMES,
    PLURAL_LABEL_NAMES,
    TEXT_NAMES,
    plain,
)
from textcnn_v1.data.formats.labels import label_from_cell
from textcnn_v1.data.formats.layout import find_layout
from textcnn_v1.data.formats.source import Row, Source
from textcnn_v1.errors import TextCNNError


def recognises(source: Source) -> bool:
    """Under any other name a table needs a clear header or tabs: commas are common in prose."""
    options = source.options
    if source.suffix in (".csv", ".tsv") or options.text_column or options.label_column:
        return True
    line = source.first_line()
    return _is_clear_header(line) or ("\t" in line and _is_tab_separated(source))


def read(source: Source) -> Iterator[Row]:
    layout = find_layout(source)
    (text, label), width, header = layout.columns, layout.width, layout.header or []
    plural = bool(header) and label is not None and plain(header[label]) in PLURAL_LABEL_NAMES
    try:
        for line, cells in records(source.lines, layout.dialect, strict=True):
            if line < layout.start or cells == header:  # Joined files repeat their header.
                continue
            if len(cells) > width and filled_width(cells) > width:
                raise source.error(
                    f"line {line} has {filled_width(cells)} cells, not {width}. "
                    f"Put quotes around a text that holds {layout.dialect.separator!r}."
                )
            cells += [""] * (width - len(cells))
            names = "" if label is None else label_from_cell(cells[label], plural, source, line)
            yield line, cells[text].strip(), names
    except BadQuote as error:
        raise source.error(str(error)) from error


def _is_clear_header(line: str) -> bool:
    """Whether it names the text, and also the label or an id. A leading comma is pandas' index."""
    if len(line) > 10_000:
        return False
    names = [plain(cell).strip('"') for cell in re.split("[\t;|,]", line)]
    others = {*LABEL_NAMES, *ID_NAMES} - {""}
    return any(name in TEXT_NAMES for name in names) and (
        any(name in others for name in names) or names[:2] == ["", "text"]
    )


def _is_tab_separated(source: Source) -> bool:
    head = source.head()
    rows = list(records((line.strip() for line in head), dialects(head)[0], strict=False))
    if len(rows) < 2 or regularity(rows) < 0.8:
        return False
    if not source.labelled:
        try:
            return find_layout(source).width > 1
        except TextCNNError:  # With no column that stands out, each line is one text.
            return False
    return True
