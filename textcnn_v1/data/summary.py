"""What a data set holds, as plain values."""

from collections import Counter
from itertools import chain
from statistics import median_low
from typing import Any

from textcnn_v1.data.examples import Dataset, Examples

MOST_LISTED = 5


def summarise(dataset: Dataset) -> dict[str, Any]:
    """Labels, lengths and repeats are those of the training part."""
    train = dataset.train
    labels_of: dict[str, set[frozenset[str]]] = {}
    sets = {names: frozenset(names) for names in set(train.labels)}
    for text, names in zip(train.texts, train.labels, strict=True):
        labels_of.setdefault(_gist(text), set()).add(sets[names])
    conflicts = {text: found for text, found in labels_of.items() if len(found) > 1}
    others = {name: part for name, part in dataset.parts().items() if name != "train"}
    return {
        "source": dataset.source,
        "files": dataset.files,
        "examples": len(train),
        "parts": {name: len(part) for name, part in dataset.parts().items()},
        "multi_label": train.multi_label,
        "labels": dict(Counter(chain.from_iterable(train.labels)).most_common()),
        "words": _spread([len(text.split()) for text in train.texts]),
        "characters": _spread([len(text) for text in train.texts]),
        "empty_texts": train.texts.count(""),
        "repeats": len(train) - len(labels_of),
        "also_in_train": {
            name: sum(_gist(text) in labels_of for text in part.texts)
            for name, part in others.items()
        },
        "conflicts": len(conflicts),
        "first_conflicts": [
            {"text": text, "labels": sorted(map(sorted, conflicts[text]))}
            for text in list(conflicts)[:MOST_LISTED]
        ],
        "first_rows": as_rows(train.take(range(min(MOST_LISTED, len(train)))), train.multi_label),
    }


def as_rows(examples: Examples, multi_label: bool) -> list[dict[str, Any]]:
    return [
        {"text": text, "labels": list(names)} if multi_label else {"text": text, "label": names[0]}
        for text, names in zip(examples.texts, examples.labels, strict=True)
    ]


def _gist(text: str) -> str:
    return " ".join(text.casefold().split())


def _spread(lengths: list[int]) -> dict[str, int]:
    return {"min": min(lengths), "median": median_low(lengths), "max": max(lengths)}
