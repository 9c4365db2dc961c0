"""Writing a table in the form that its file's name asks for."""

import bz2
import csv
import datetime
import gzip
import json
from compression import zstd

import pyarrow
import xlsxwriter
from pyarrow import parquet

PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".zst": zstd.compress}


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        date = book.add_format({"num_format": "yyyy-mm-dd"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for y, row in enumerate(rows):
                for x, value in enumerate(row):
                    sheet.write(y, x, value, date if isinstance(value, datetime.date) else None)
    return path


def write(path, header, rows):
    objects = [dict(zip(header, row, strict=True)) for row in rows]
    if path.suffix in PACKERS:
        path.write_bytes(
            PACKERS[path.suffix](write(path.with_suffix(""), header, rows).read_bytes())
        )
    elif path.suffix == ".xlsx":
        write_workbook(path, data=[header, *rows])
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(objects), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(objects, indent=1))
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(o, ensure_ascii=False) for o in objects), "utf-8")
    else:
        separator = "\t" if path.suffix == ".tsv" else ";" if "semi" in path.name else ","
        with open(path, "w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([header, *rows])
    return path
