"""Results as a table: the input's own columns, then the model's."""

import csv
import json
import pickle
import re
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, chain, count
from pathlib import Path
from typing import Any

from textcnn_v1.cli.destination import Destination
from textcnn_v1.data.examples import Examples, Record
from textcnn_v1.errors import TextCNNError

type Rows = Iterable[list[Any]]

_NUMBER = re.compile(r"[-+](\d+([.,]\d*)*|\.\d+)([eE][-+]?\d+)?%?", re.ASCII)


class ResultTable(Destination):
    """CSV, JSON Lines, a workbook or Parquet, by the path's suffix."""

    def __init__(self, path: Path, args: Namespace) -> None:
        super().__init__(path, args)
        if path.suffix.lower() not in _WRITERS:
            raise TextCNNError(f"Cannot write {path}: name a .csv, .jsonl, .xlsx or .parquet file.")
        self._write = _WRITERS[path.suffix.lower()]
        self.nested = self._write is _write_json_lines  # Whether a cell may be a list or an object.

    def write(
        self,
        names: Sequence[str],
        rows: Iterable[tuple[Record, list[Any]]],
        if_empty: Sequence[str] = (),
    ) -> int:
        """Each row is a record of the input and the values of `names`. Returns their number.
        `if_empty` names the input's columns where no row does."""
        columns: dict[tuple[str, int], int] = {}  # By name and, as names may repeat, by occurrence.
        layout: list[str] | None = None
        total = 0
        # A late row may bring a new column, so the rows wait on the disk until the header is known.
        with self.writing() as partial, tempfile.TemporaryFile(dir=partial.parent) as spool:
            for (own, cells), values in rows:
                if own != layout:
                    layout, own = list(own), _named(own)
                    keys = [(name, own[:i].count(name)) for i, name in enumerate(own)]
                    places = [columns.setdefault(key, len(columns)) for key in keys]
                pickle.dump((dict(zip(places, map(str, cells), strict=False)), values), spool)
                total += 1
            spool.seek(0)
            header = [name for name, _ in columns] or _named(if_empty)
            stored = (pickle.load(spool) for _ in range(total))
            whole = ([own.get(i, "") for i in columns.values()] + values for own, values in stored)
            self._write(partial, [*header, *_free(names, header)], whole)
        return total

    def write_scored(
        self,
        examples: Examples,
        predicted: Sequence[Sequence[str]],
        confidence: Sequence[float],
        multi_label: bool,
    ) -> int:
        """Labelled examples, each with the names that a model gave it and how sure it was."""

        def shown(names: Sequence[str]) -> Any:
            return list(names) if multi_label and self.nested else "; ".join(names)

        records = examples.records or [(["text"], [text]) for text in examples.texts]
        values = (
            [shown(true), shown(given), round(float(sure), 8)]
            for true, given, sure in zip(examples.labels, predicted, confidence, strict=True)
        )
        key = "labels" if multi_label else "label"
        names = [f"true_{key}", f"predicted_{key}", "confidence"]
        return self.write(names, zip(records, values, strict=False), examples.header or ["text"])


def inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    formula = cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if formula and not _NUMBER.fullmatch(cell.strip(" ")) else cell


def _named(own: Sequence[str]) -> list[str]:
    return list(own) if any(own) else [f"column_{i + 1}" for i in range(len(own))]


def _free(names: Sequence[str], own: list[str]) -> Iterator[str]:
    """Each name, or another where the input has it."""
    taken = {name.strip().casefold() for name in own}
    for name in names:
        other = name if name.startswith(("predicted_", "true_")) else f"predicted_{name}"
        choices = chain([name, other], (f"{other}_{n}" for n in count(2)))
        yield (free := next(choice for choice in choices if choice.casefold() not in taken))
        taken.add(free.casefold())


def _distinct(header: list[str]) -> list[str]:
    """JSON and Parquet cannot have a name twice."""
    found: dict[str, None] = {}
    for name in header:
        others = (f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in header)
        found[next(other for other in chain([name], others) if other not in found)] = None
    return list(found)


def _write_csv(path: Path, header: list[str], rows: Rows, separator: str = ",") -> None:
    with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [inert(cell) if isinstance(cell, str) else cell for cell in row]
            for row in chain([header], rows)
        )


def _write_json_lines(path: Path, header: list[str], rows: Rows) -> None:
    keys = _distinct(header)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows)


def _write_workbook(path: Path, header: list[str], rows: Rows) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            sheet = book.add_worksheet("results")
            sheet.freeze_panes(1, 0)
            for y, row in enumerate(_encodable(chain([header], rows))):
                for x, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    if write(y, x, cell):  # It would cut the cell, or leave it out.
                        raise TextCNNError(
                            f"Row {y + 1:,} does not fit in a workbook, which holds 1,048,576 "
                            "rows, 16,384 columns and 32,767 characters a cell. Name a .csv file."
                        )
    except FileCreateError as error:
        raise error.args[0] from None


def _write_parquet(path: Path, header: list[str], rows: Rows) -> None:
    import pyarrow
    from pyarrow import parquet

    batches = batched(_encodable(rows), max(1, 100_000 // len(header)), strict=False)
    first = next(batches, ())
    kinds = [pyarrow.scalar(cell).type for cell in (first[0] if first else header)]
    schema = pyarrow.schema(zip(_distinct(next(_encodable([header]))), kinds, strict=True))
    with open(path, "wb") as file, parquet.ParquetWriter(file, schema) as writer:
        for batch in chain([first] if first else [], batches):
            writer.write(pyarrow.table(list(map(list, zip(*batch, strict=True))), schema=schema))


def _encodable(rows: Rows) -> Iterator[list[Any]]:
    """An argument or a file's name may hold bytes that are not text."""
    for row in rows:
        yield [c.encode(errors="replace").decode() if isinstance(c, str) else c for c in row]


_WRITERS: dict[str, Callable[[Path, list[str], Rows], None]] = {
    ".csv": _write_csv,
    ".tsv": lambda path, header, rows: _write_csv(path, header, rows, "\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
