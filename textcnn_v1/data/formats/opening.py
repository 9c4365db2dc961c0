"""Which form a file has: by its suffix, or else by its first lines."""

import re
from itertools import chain, islice
from pathlib import Path

from textcnn_v1.data.formats.columns import is_header, plain
from textcnn_v1.data.formats.delimited import delimited_rows, find_separator
from textcnn_v1.data.formats.folders import unpacked
from textcnn_v1.data.formats.header import take_header
from textcnn_v1.data.formats.labels import label_name
from textcnn_v1.data.formats.lines import read_lines
from textcnn_v1.data.formats.marked import MARK, fasttext_rows, is_numbered, numbered_rows
from textcnn_v1.data.formats.records import json_rows, parquet_rows, workbook_rows
from textcnn_v1.data.formats.table import HEAD, LINES, ReadOptions, Table

_JSON = re.compile(r'\{\s*"(\\.|[^"\\])*"\s*:|\[\s*(\{\s*("|$)|$)')
_EXCEL_HINT = re.compile(r'"?sep=(.)\W*')


def open_table(path: Path | None, options: ReadOptions, labelled: bool) -> Table:
    """Of a file, or of standard input for None."""
    table = Table(str(path or "standard input"), options, labelled)
    suffix = unpacked(path).suffix.lower() if path else ""
    if path and suffix in (".parquet", ".pq"):
        table.rows = parquet_rows(table, path)
        return table
    if path and suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        table.rows = workbook_rows(table, path)
        return take_header(table)

    rest = read_lines(path, options.encoding, "", options.on_wait)
    head, mark = list(islice(rest, 1)), options.separator
    table.live = bool(head and not path and options.on_wait and _tells_form(table, head[0]))
    head += islice(rest, 0 if table.live else HEAD - 1)
    if hint := _EXCEL_HINT.fullmatch(head[0] if head else ""):
        head[0], mark = "\n", hint[1] if mark is None else mark
    lines, head = chain(head, rest), [line for line in head if not line.isspace()]
    first, is_csv = "".join(head[:1]).lstrip(), suffix in (".csv", ".tsv")
    is_json = _JSON.match(first) and mark is None

    if suffix in (".json", ".jsonl", ".ndjson") or (is_json and not is_csv):
        table.rows = json_rows(table, lines, array=first.startswith("["))
        return table
    marked = re.match(r'__label__[^\s"]+ ', first) if suffix == ".csv" else MARK.search(first)
    if mark is None and marked:
        rows = fasttext_rows(table, lines, head)
    elif mark != " " and (is_csv or mark or (mark is None and _is_table(table, head))):
        if mark is None:
            mark = find_separator(table, head)
            table.may_be_prose = mark not in ("", "\t") and not labelled
        table.rows = delimited_rows(table, lines, head, mark)
        return take_header(table)
    elif mark == " " or (mark is None and is_numbered(table, head)):
        rows = numbered_rows(table, lines)
    else:
        table.form, table.names, table.fixed = LINES, ["text"], True
        table.rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
        return table
    table.names, table.rows, table.fixed = ["text", "label"], rows, True
    return table


def _tells_form(table: Table, first: str) -> bool:
    """Whether the first line is plainly a text or a JSON object, whatever may follow."""
    options, words = table.options, first.split(maxsplit=1)
    if options.separator is not None:
        return not options.separator
    if not words or _JSON.match(first.lstrip()):
        return bool(words)
    is_label = (
        words[0].lstrip("+-")[:1].isdecimal() and label_name(words[0]) in options.known_labels
    )
    marked = "\t" in first or MARK.search(first) or _EXCEL_HINT.fullmatch(first)
    return not (is_label or marked or _is_table(table, [first]))


def _is_table(table: Table, head: list[str]) -> bool:
    """Unless named .csv, it takes an option, a header, labels or tabs, since prose has commas."""
    options = table.options
    if options.text_column or options.label_column or options.header or options.quote:
        return True
    cells = [cell.strip('"\r\n') for cell in re.split("[\t;|,]", "".join(head[:1])[:10_000])]
    chosen = {plain(str(name)) for name in options.chosen("text")} & set(map(plain, cells))
    ends = {re.split("[;|]", line)[-1].rstrip() for line in head if re.search("[;|]", line)}
    if ends and ends <= set(options.known_labels):  # As in `I loved it;joy`.
        return True
    tabs = sum("\t" in line.strip() for line in head)
    return is_header(cells, options) or bool(chosen and cells[1:]) or tabs > max(1, 0.7 * len(head))
