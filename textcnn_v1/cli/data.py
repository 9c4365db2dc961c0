"""Show how files are read, before any training."""

import argparse
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from statistics import median_low
from typing import TYPE_CHECKING, Any

from textcnn_v1.cli import reading
from textcnn_v1.cli.output import note, print_json, print_table, say

if TYPE_CHECKING:
    from textcnn_v1.data.examples import Dataset, Examples

MOST_SHOWN = 20  # Rows of a printed table.
MOST_LISTED = 5  # Texts that stand as samples.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_data(parser)
    parser.add_argument(
        "--rows", action="store_true", help="print the training examples, as JSON Lines"
    )


def run(args: argparse.Namespace) -> None:
    dataset = reading.read_data(args)
    if args.rows:
        if len(dataset.parts()) > 1 or any(file["skipped"] for file in dataset.files):
            note(opening_line(dataset))
        for row in _as_rows(dataset.train, dataset.train.multi_label):
            print_json(row)
    elif args.json:
        print_json(_summarise(dataset))
    else:
        say(opening_line(dataset))
        _print_summary(_summarise(dataset))


def opening_line(dataset: Dataset) -> str:
    """How the data was read, in one line."""
    train, labels = dataset.train, len(dataset.train.label_set())
    facts = [f"{_count(len(train), 'example')} with {_count(labels, 'label')}"]
    facts += ["multi-label"] * train.multi_label
    facts += [
        f"{len(p):,} more for {name}" for name, p in dataset.parts().items() if p is not train
    ]
    if skipped := sum(file["skipped"] for file in dataset.files):
        facts.append(f"{skipped:,} without a label left out")
    how = f" ({_how(dataset.columns)})" if dataset.columns else ""
    return f"{dataset.source}: {', '.join(facts)}{how}."


def _summarise(dataset: Dataset) -> dict[str, Any]:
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
        "first_rows": _as_rows(train.take(range(min(MOST_LISTED, len(train)))), train.multi_label),
    }


def _as_rows(examples: Examples, multi_label: bool) -> list[dict[str, Any]]:
    return [
        {"text": text, "labels": list(names)} if multi_label else {"text": text, "label": names[0]}
        for text, names in zip(examples.texts, examples.labels, strict=True)
    ]


def _gist(text: str) -> str:
    return " ".join(text.casefold().split())


def _spread(lengths: list[int]) -> dict[str, int]:
    return {"min": min(lengths), "median": median_low(lengths), "max": max(lengths)}


def _how(columns: Mapping[str, Any]) -> str:
    facts = [columns["form"]]
    for role in filter(columns.get, ("text", "label")):
        names = [repr(n) if isinstance(n, str) else f"column {n}" for n in columns[role]]
        more = f" and {len(names) - 4} more" if len(names) > 4 else ""
        facts.append(f"{role} from {', '.join(names[:4])}{more}")
    return "; ".join(facts)


def _print_summary(summary: dict[str, Any]) -> None:
    if len(files := summary["files"]) > 1:
        rows = [[file["file"], file["part"], _how(file)] for file in files]
        _print_some(["file", "part", "read as"], rows)
    total, labels = summary["examples"], summary["labels"].items()
    _print_some(
        ["label", "examples", "share"], [[k, f"{n:,}", f"{n / total:.1%}"] for k, n in labels]
    )
    say()
    for unit in ("words", "characters"):
        say("{}: {min:,} to {max:,}, median {median:,}".format(unit.title(), **summary[unit]))
    say(f"Empty texts: {summary['empty_texts']:,}")
    say(f"Repeats of an earlier text: {summary['repeats']:,}")
    for part, count in summary["also_in_train"].items():
        say(f"Texts of {part} that are also in train: {count:,}")
    say(f"Texts with conflicting labels: {summary['conflicts']:,}")
    if conflicts := summary["first_conflicts"]:
        rows = [[" or ".join(map("; ".join, c["labels"])), _short(c["text"])] for c in conflicts]
        _print_some(["conflicting labels", "text"], rows)
    first = summary["first_rows"]
    rows = [[row.get("label") or "; ".join(row["labels"]), _short(row["text"])] for row in first]
    _print_some(["label", "first texts"], rows)


def _print_some(header: list[str], rows: list[list[str]]) -> None:
    say()
    print_table(header, rows[:MOST_SHOWN])
    if len(rows) > MOST_SHOWN:
        say(f"And {len(rows) - MOST_SHOWN:,} more; --json lists them all.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _short(text: str) -> str:
    return text if len(text) <= 70 else text[:67] + "..."
