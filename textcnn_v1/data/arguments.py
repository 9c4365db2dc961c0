"""Texts and labels as Python callers pass them: lists, arrays or pandas columns."""

import json
from collections.abc import Iterable, Mapping, Set
from typing import Any

from textcnn_v1.data.examples import Examples
from textcnn_v1.data.formats.labels import LabelBook
from textcnn_v1.errors import TextCNNError

_SPLIT = "Pass a list of labels for each text; a list of one keeps its label whole."


def as_texts(texts: Iterable[str]) -> list[str]:
    items = _column(texts, "texts", "as in model.predict([text])")
    for position, text in enumerate(items):
        if not isinstance(text, str):
            raise TextCNNError(f"Text {position} is {text!r:.40}, not a string.")
    return items


def as_examples(texts: Iterable[str], labels: Iterable[Any]) -> Examples:
    """A label is a string or a number. In multi-label data each text has a list of them, or a
    vector of 0 and 1. They are spelt as a file's cells, so that the same rules read them."""
    items = as_texts(texts)
    if isinstance(texts, Set) or isinstance(labels, Set):
        raise TextCNNError("A set has no order, so texts and labels cannot be paired. Pass lists.")
    cells = list(map(_cell, _column(_rows(labels), "labels", "one for each text")))
    if len(items) != len(cells):
        raise TextCNNError(f"There are {len(items):,} texts but {len(cells):,} labels.")
    if not items:
        raise TextCNNError("There are no examples.")
    first: dict[str, int] = {}
    for position, cell in enumerate(cells):
        first.setdefault(cell, position)
    names = {}
    for cell, found in LabelBook(_SPLIT).read(first, "Text {}".format).items():
        if found is None:
            raise TextCNNError(f"Text {first[cell]} has no label.")
        names[cell] = tuple(sorted(found))
    return Examples(items, [names[cell] for cell in cells])


def _column(values: Any, what: str, hint: str) -> list[Any]:
    shape = getattr(values, "shape", (0,))
    if isinstance(values, str | bytes | Mapping) or not (shape and isinstance(values, Iterable)):
        raise TextCNNError(f"Pass a list of {what}, {hint}, and not {values!r:.40}.")
    if len(shape) == 1:
        return (
            list(values) if what == "labels" or not hasattr(values, "tolist") else values.tolist()
        )
    if shape[1:] != (1,):
        raise TextCNNError(f"The {what} must be one column, not a table of shape {shape}.")
    return list(values.__array__()[:, 0])  # type: ignore[attr-defined]


def _rows(labels: Any) -> Any:
    """A matrix of 0 and 1 as lists. A data frame's columns name its labels."""
    shape: Any = getattr(labels, "shape", ())
    if len(shape) != 2 or shape[1] == 1:
        return labels
    rows = (labels.toarray() if hasattr(labels, "toarray") else labels.__array__()).tolist()
    for position, row in enumerate(rows):
        if not {"0", "1", "0.0", "1.0", "False", "True"}.issuperset(map(str, row)):
            raise TextCNNError(
                f"The labels must be one column, or all 0 and 1. Row {position} is {row!r:.40}."
            )
    names = getattr(labels, "columns", range(shape[1]))
    return [[str(n) for n, x in zip(names, row, strict=True) if float(x)] for row in rows]


def _cell(label: Any) -> str:
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, str) or not isinstance(label, Iterable) or getattr(label, "ndim", 1) == 0:
        return "" if label is None else str(label)
    if isinstance(label, Mapping):
        return str(dict(label))
    quoted = isinstance(label, Set)  # Its members are names, even if they are 0 and 1.
    items = (
        json.dumps(_cell(item)) if quoted or isinstance(item, str | bytes) else _cell(item) or "nan"
        for item in label
    )
    return f"[{''.join(item + ',' for item in items)}]"
