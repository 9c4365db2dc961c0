"""Texts and labels as Python callers pass them: lists, arrays or pandas columns."""

from collections.abc import Iterable
from typing import Any

from textcnn_v1.data.examples import Examples
from textcnn_v1.data.formats.labels import gist
from textcnn_v1.errors import TextCNNError


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise TextCNNError("Pass a list of texts, as in model.predict([text]).")
    items = _column(texts, "texts")
    for position, text in enumerate(items):
        if not isinstance(text, str):
            raise TextCNNError(f"Text {position} is {text!r:.40}, not a string.")
    return items


def as_examples(texts: Iterable[str], labels: Iterable[Any]) -> Examples:
    """A label is a string or a number; in multi-label data each text has a list of them."""
    items = as_texts(texts)
    names = [_names(label, position) for position, label in enumerate(_column(labels, "labels"))]
    if len(items) != len(names):
        raise TextCNNError(f"There are {len(items):,} texts but {len(names):,} labels.")
    if not items:
        raise TextCNNError("There are no examples.")
    examples = Examples(items, names)
    spellings: dict[str, str] = {}
    for name in sorted(examples.label_set()):
        if (first := spellings.setdefault(gist(name), name)) != name:
            raise TextCNNError(
                f"The labels {first!r} and {name!r} differ only in case or in how they are typed. "
                "Spell them the same, or give them different names."
            )
    return examples


def _column(values: Any, what: str) -> list[Any]:
    shape = getattr(values, "shape", ())
    if len(shape) < 2:
        return values.tolist() if hasattr(values, "tolist") else list(values)
    if shape[1:] != (1,):
        raise TextCNNError(f"The {what} must be one column, not a table of shape {shape}.")
    return values.__array__()[:, 0].tolist()


def _names(label: Any, position: int) -> tuple[str, ...]:
    single = isinstance(label, str) or not isinstance(label, Iterable)
    values = [label] if single else sorted(label, key=str)
    names = tuple(str(value) for value in values)
    for value, name in zip(values, names, strict=True):
        if not name.strip() or (not isinstance(value, str) and name in ("None", "nan", "<NA>")):
            raise TextCNNError(f"Text {position} has no label.")
    if len(set(names)) < len(names):
        raise TextCNNError(f"Text {position} has a label twice. Pass names, not rows of 0 and 1.")
    return names
