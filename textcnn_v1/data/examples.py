"""Labelled texts, whatever they were read from."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypedDict

type Record = tuple[list[str], list[str]]  # A row as its file has it: column names, and cells.


class Columns(TypedDict, total=False):
    """How a table was read, which a model remembers."""

    form: str
    text: list[str | int]  # By name, or else by number from 1.
    label: list[str | int]
    text_chosen: bool  # By the user, and not found by us.
    label_chosen: bool
    label_separator: str | None


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[tuple[str, ...]]  # One name per text, or any number in multi-label data.
    records: list[Record] | None = field(default=None, compare=False)  # Kept only on request.
    header: list[str] = field(default_factory=list, compare=False)  # Outlasts the last record.

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: Examples) -> Examples:
        return Examples(self.texts + other.texts, self.labels + other.labels)

    def take(self, rows: Iterable[int]) -> Examples:
        rows = list(rows)
        records = self.records and [self.records[i] for i in rows]
        texts, labels = [self.texts[i] for i in rows], [self.labels[i] for i in rows]
        return Examples(texts, labels, records, self.header)

    def extend(self, other: Examples) -> None:
        self.texts.extend(other.texts)
        self.labels.extend(other.labels)
        if self.records is not None:
            self.records.extend(other.records or ())
            self.header[:] = self.header or other.header

    def label_set(self) -> set[str]:
        return {name for names in set(self.labels) for name in names}

    @property
    def multi_label(self) -> bool:
        return any(len(names) != 1 for names in self.labels)


@dataclass(frozen=True)
class Dataset:
    """Examples to learn from, with the dev and test parts where a source fixes them."""

    train: Examples
    dev: Examples | None = None
    test: Examples | None = None
    label_names: tuple[str, ...] | None = None  # Column order; by default, sorted.
    source: str = "the data"  # What messages call it.
    columns: Columns = field(default_factory=Columns)
    files: list[dict[str, Any]] = field(default_factory=list)  # The same and more, for each file.

    def parts(self) -> dict[str, Examples]:
        parts = {"train": self.train, "dev": self.dev, "test": self.test}
        return {name: part for name, part in parts.items() if part}

    def fingerprint(self) -> str:
        """A hash that changes with any text, label or position."""
        digest = hashlib.sha256()
        for part in filter(None, (self.train, self.dev, self.test)):
            for start in range(0, len(part) + 1, 10_000):
                rows = slice(start, start + 10_000)
                digest.update(json.dumps([part.texts[rows], part.labels[rows]]).encode())
        return digest.hexdigest()
