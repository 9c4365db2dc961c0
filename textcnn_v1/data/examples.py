"""Labelled texts, whatever they were read from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[tuple[str, ...]]  # One name per text, or any number in multi-label data.

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: Examples) -> Examples:
        return Examples(self.texts + other.texts, self.labels + other.labels)

    def take(self, rows: Iterable[int]) -> Examples:
        rows = list(rows)
        return Examples([self.texts[i] for i in rows], [self.labels[i] for i in rows])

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
