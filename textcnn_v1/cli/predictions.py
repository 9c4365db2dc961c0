"""Writing predictions as they come: JSON Lines, CSV or a table."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from textcnn_v1.classifier import Chunk, Classifier
from textcnn_v1.cli.output import printable
from textcnn_v1.cli.results import inert

type Row = tuple[str, Any, list[tuple[str, float]]]  # The text, its label or labels, the ranking.


class Writer:
    def __init__(self, model: Classifier, top_k: int | None) -> None:
        self.model = model
        self.top_k = top_k and min(top_k, len(model.labels))
        self.key = "labels" if model.multi_label else "label"
        self.start()

    def start(self) -> None:
        """Write the header."""

    def write(self, chunk: Chunk) -> None:
        raise NotImplementedError

    def rows(self, chunk: Chunk, count: int) -> Iterator[Row]:
        """With the `count` likeliest labels and their probabilities."""
        order = np.argsort(-chunk.probabilities, axis=1, kind="stable")[:, :count]
        names = np.array(self.model.labels, object)[order].tolist()
        chances = np.take_along_axis(chunk.probabilities, order, 1).astype(float).round(8).tolist()
        rankings = (list(zip(*pair, strict=True)) for pair in zip(names, chances, strict=True))
        return zip(chunk.texts, self.model.decide(chunk.probabilities), rankings, strict=True)


class JsonWriter(Writer):
    def write(self, chunk: Chunk) -> None:
        sys.stdout.writelines(
            json.dumps({"text": text, self.key: label, "probabilities": dict(ranking)}) + "\n"
            for text, label, ranking in self.rows(chunk, self.top_k or len(self.model.labels))
        )


class CsvWriter(Writer):
    def start(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        self.csv = csv.writer(sys.stdout)
        self.shown = printable if sys.stdout.isatty() else str
        ranks = range(1, (self.top_k or 0) + 1)
        header = ["text", self.key] + ([] if self.model.multi_label else ["probability"])
        self.csv.writerow(header + [f"{c}_{n}" for n in ranks for c in ("label", "probability")])

    def write(self, chunk: Chunk) -> None:
        for text, label, ranking in self.rows(chunk, self.top_k or 1):
            cells = [text, *(["; ".join(label)] if self.model.multi_label else ranking[0])]
            cells += [cell for pair in ranking[: self.top_k or 0] for cell in pair]
            self.csv.writerow([inert(self.shown(c)) if isinstance(c, str) else c for c in cells])


class TableWriter(Writer):
    """Rows are printed as they come, so the columns' widths follow from the labels alone."""

    def start(self) -> None:
        self.names = {label: printable(label) for label in self.model.labels}
        widths = {name: _width(name) for name in self.names.values()}
        widest = max(widths.values())
        self.padding = {name: " " * (widest - n) for name, n in widths.items()}

    def write(self, chunk: Chunk) -> None:
        several = self.model.multi_label and not self.top_k
        for text, label, ranking in self.rows(
            chunk, len(self.names) if several else self.top_k or 1
        ):
            pairs = [(self.names[n], p) for n, p in (ranking[: len(label)] if several else ranking)]
            cells = [f"{name}{self.padding[name]} {chance:6.1%}" for name, chance in pairs]
            print(*(cells or ["(no label)"]), printable(text), sep="  ")


def _width(name: str) -> int:
    if name.isascii():  # The import would be a twentieth of the whole command.
        return len(name)
    from wcwidth import wcswidth

    return wcswidth(name)


class ResultColumns(Writer):
    """What `--out` puts after the input's own columns."""

    def __init__(self, model: Classifier, top_k: int | None, nested: bool) -> None:
        super().__init__(model, top_k)
        self.nested, ranks = nested, range(1, (self.top_k or 0) + 1)
        top = [f"{column}_{n}" for n in ranks for column in ("label", "probability")]
        flat = ["probability"] * (not model.multi_label)
        flat += top or [f"probability_{label}" for label in model.labels]
        self.names = [self.key, *(["probabilities"] if nested else flat)]

    def values(self, chunk: Chunk) -> Iterator[list[Any]]:
        for _, label, ranking in self.rows(chunk, self.top_k or len(self.model.labels)):
            chances = dict(ranking)
            if self.nested:
                yield [label, chances]
            else:
                first = ["; ".join(label)] if self.model.multi_label else [label, chances[label]]
                top = [cell for pair in ranking for cell in pair]
                yield first + (top if self.top_k else [chances[n] for n in self.model.labels])


WRITERS = {"jsonl": JsonWriter, "csv": CsvWriter, "table": TableWriter}
