"""What every file becomes, and the options that say how."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from textcnn_v1.errors import TextCNNError

type Row = tuple[int, list[str]]  # The number of its line or row, and its cells.

LINES = "a text a line"
HEAD = 1000  # The rows from which a file's layout is told.


@dataclass(frozen=True)
class ReadOptions:
    """None leaves it to the file. "" and 0 say that there is no such thing."""

    encoding: str | None = None
    text_column: Sequence[str] = ()  # Names, or numbers from 1.
    label_column: Sequence[str] = ()
    labels_from: Sequence[Path] = ()
    label_separator: str | None = None
    skip_unlabelled: bool = False
    separator: str | None = None
    quote: str | None = None
    header: int | None = None
    sheet: str | None = None
    remembered: Mapping[str, Any] = field(default_factory=dict)  # Some `Dataset.columns`.
    known_labels: Sequence[str] = ()  # Those of the model that is to label the texts.
    on_wait: Callable[[], None] | None = None  # Answers standard input's rows so far.

    def chosen(self, role: str) -> Sequence[str | int]:
        """The "text" or "label" columns that the user chose, now or for training."""
        earlier = self.remembered.get(role, ()) if self.remembered.get(f"{role}_chosen") else ()
        return getattr(self, f"{role}_column") or earlier


@dataclass
class Table:
    name: str
    options: ReadOptions
    labelled: bool  # Whether the caller needs labels, or else a text for every row.
    form: str = ""
    unit: str = "line"  # What the rows' numbers count.
    names: list[str] = field(default_factory=list)  # "" for a column that has none.
    rows: Iterator[Row] = iter(())
    fixed: bool = False  # The form itself says that the text is first and the label second.
    may_be_prose: bool = False  # Texts to label, cut at a mark that sentences have too.
    live: bool = False  # The first row tells the layout, since the next may wait for its answer.

    @property
    def whole_lines(self) -> str:
        """The way out, for a message, where the file may not be a table at all."""
        return " If each line is one text, pass --separator none." * self.may_be_prose

    def head(self) -> list[Row]:
        """The first rows, which stay in `rows`."""
        head = list(islice(self.rows, 1 if self.live else HEAD))
        self.rows = chain(head, self.rows)
        return head

    def place(self, number: int) -> str:
        return f"{self.name}: {self.unit} {number}"

    def error(self, problem: str, number: int = 0) -> TextCNNError:
        where = self.place(number) if number else f"{self.name}:"
        return TextCNNError(f"{where} {problem}")


class NotText(str):
    """The cell of a list, an object or an absent key."""


def cell(value: Any) -> str:
    if isinstance(value, str):  # JSON can escape half of an emoji, which could not be saved.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list | dict | bool):
        return NotText(cell(json.dumps(value, ensure_ascii=False, default=str)))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None or value != value else str(value)
