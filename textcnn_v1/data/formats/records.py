"""The forms whose cells have types: JSON, Parquet and workbooks."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from textcnn_v1.data.formats.columns import is_header
from textcnn_v1.data.formats.lines import check_unpacked, open_bytes
from textcnn_v1.data.formats.table import NotText, Row, Table, cell


class _Typed(float):
    """A JSON number that keeps its spelling, such as 1e3 or 1.50."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


_decode = json.JSONDecoder(parse_float=_Typed).decode


def json_rows(table: Table, lines: Iterable[str], array: bool) -> Iterator[Row]:
    """Keys are columns, so `table.names` grows when a later object brings a new one."""
    table.form = "JSON array" if array else "JSON Lines"

    def parse(text: str, number: int = 0) -> Any:
        try:
            return _decode(text)
        except (ValueError, RecursionError) as error:
            problem = f"is not valid JSON: {getattr(error, 'msg', 'too large a value')}."
            raise table.error(problem, number or getattr(error, "lineno", 1)) from None

    each = ((n, parse(line, n)) for n, line in enumerate(lines, 1) if not line.isspace())
    items: Iterable[tuple[int, Any]] = enumerate(parse("".join(lines)), 1) if array else each
    known, absent, table.unit = set[str](), NotText(), "item" if array else "line"
    for number, record in items:
        record = {"text": record} if isinstance(record, str) else record
        if not isinstance(record, dict):
            raise table.error('is not a JSON object, such as {"text": …, "label": …}.', number)
        if not known.issuperset(record):
            table.names += [key for key in record if key not in known]
            known.update(record)
        yield number, [cell(record.get(key, absent)) for key in table.names]


def parquet_rows(table: Table, path: Path) -> Iterator[Row]:
    from pyarrow import parquet, types

    table.form, table.unit, number, size = "Parquet", "row", 0, 0
    with open_bytes(path) as file, parquet.ParquetFile(file) as reader:
        table.names += reader.schema_arrow.names
        groups = map(reader.metadata.row_group, range(reader.num_row_groups))
        check_unpacked(path, sum(group.total_byte_size for group in groups))
        for batch in reader.iter_batches(256):
            check_unpacked(path, size := size + batch.nbytes)  # A repeated value is stored once.
            # Python's own types would round nanoseconds and lengthen 32-bit numbers.
            lossy = (types.is_temporal, types.is_float32)
            columns = [c.cast("str") if any(f(c.type) for f in lossy) else c for c in batch.columns]
            for values in zip(*(column.to_pylist() for column in columns), strict=True):
                yield (number := number + 1), list(map(cell, values))


def workbook_rows(table: Table, path: Path) -> Iterator[Row]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with open_bytes(path) as file:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                check_unpacked(path, sum(member.file_size for member in archive.infolist()))
                if member := archive.testzip():  # The stated sizes may be false.
                    raise zipfile.BadZipFile(f"{member} is damaged")
        file.seek(0)
        book, wanted = CalamineWorkbook.from_filelike(file), table.options.sheet
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [name for name in book.sheet_names if name == wanted] if wanted else shown
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [sheet for sheet in sheets if sheet.start]
    tops = [(s, list(map(str, row))) for s in sheets for row in s.to_python(nrows=20)]
    headed = list(dict.fromkeys(s for s, row in tops if is_header(row, table.options)))
    notes = [s for s in sheets if s not in headed and s.height < 20]
    if len(sheets) != 1 and (len(headed) != 1 or len(notes) < len(sheets) - 1):
        raise table.error(f"choose a sheet that has rows with --sheet, from {book.sheet_names}.")
    sheet = (headed or sheets)[0]
    table.form, table.unit, size = f"workbook, sheet {sheet.name}", "row", 0
    for number, values in enumerate[Any](sheet.iter_rows(preserve_errors=True), 1):
        cells = [_as_shown(value) for value in values]
        check_unpacked(path, size := size + sum(map(len, cells)))
        yield number, cells


def _as_shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    value = getattr(value, "value", value)  # An error, such as #N/A.
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
