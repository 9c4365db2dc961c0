"""The options that name data and texts, and say how to read them."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textcnn_v1.errors import TextCNNError

if TYPE_CHECKING:
    from textcnn_v1.data.examples import Dataset, Examples, Record
    from textcnn_v1.data.readers import ReadOptions

type Remembered = Mapping[str, Any] | None  # The `Dataset.columns` that a model was trained on.


def character(text: str) -> str:
    found = {"none": "", "space": " ", "tab": "\t", "\\t": "\t"}.get(text.lower(), text)
    if len(found) > 1 or found in ("\n", "\r"):
        raise argparse.ArgumentTypeError(f"{text!r} is not one character, tab, space or none")
    return found


def line_number(text: str) -> int:
    if text.lower() != "none" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a line's number, or none")
    return int(text) if text.isdecimal() else 0


_CHARACTER = {"type": character, "metavar": "CHAR|none"}
_COLUMN = {"action": "append", "metavar": "NAME"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "text_column": {**_COLUMN, "help": "a name, or a number from 1; several are joined"},
    "label_column": {**_COLUMN, "help": "the same; several hold a 0 or 1 each"},
    "header": {"type": line_number, "metavar": "N|none", "help": "the line of column names"},
    "separator": {**_CHARACTER, "help": "between cells; also tab, or space for `LABEL text`"},
    "quote": {**_CHARACTER, "help": "around cells"},
    "sheet": {"metavar": "NAME", "help": "of a workbook that has several"},
    "encoding": {"metavar": "NAME", "help": "of files that are not UTF-8"},
}
_LABEL_OPTIONS: dict[str, dict[str, Any]] = {
    "labels_from": {
        "type": Path,
        "action": "append",
        "metavar": "FILE",
        "help": "its line n labels text n; once for each data file",
    },
    "label_separator": {**_CHARACTER, "help": "between the labels in one cell"},
    "skip_unlabelled": {"action": "store_true", "help": "leave out rows that have no label"},
}


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files, where a message asks for it")
    for name, details in (_OPTIONS | _LABEL_OPTIONS).items():
        group.add_argument(f"--{name.replace('_', '-')}", **details)


def read_options(args: argparse.Namespace, remembered: Remembered = None) -> ReadOptions:
    from textcnn_v1.data.readers import ReadOptions

    given = {name: getattr(args, name) for name in _OPTIONS | _LABEL_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    return ReadOptions(**given, remembered=remembered or {})


def add_data(parser: argparse.ArgumentParser) -> None:
    help_text = "files, a folder, or one of: sample, mr, sst1, sst2, subj, trec, cr, mpqa"
    parser.add_argument("data", nargs="+", metavar="DATA", help=help_text)
    add_reading(parser)


def read_data(
    args: argparse.Namespace, remembered: Remembered = None, keep_records: bool = False
) -> Dataset:
    """With `keep_records`, each part of a file's data also has the rows as the file has them."""
    from textcnn_v1.data.named import load_data

    return load_data(args.data, read_options(args, remembered), keep_records)


def read_dev(args: argparse.Namespace, dataset: Dataset) -> Examples:
    """The examples of `--dev`, from the same columns as `dataset`."""
    from textcnn_v1.data.named import load_data

    found = load_data(args.dev, replace(read_options(args, dataset.columns), labels_from=()))
    return found.dev or found.train


def add_texts(parser: argparse.ArgumentParser) -> None:
    help_text = "a text a line, any data file or a named set; - is standard input"
    parser.add_argument("file", nargs="?", metavar="FILE", help=help_text)
    parser.add_argument("--text", action="append", metavar="T", help="a text; may be repeated")
    add_reading(parser)


def check_texts(args: argparse.Namespace) -> None:
    """What can be refused before the wait for a model."""
    from textcnn_v1.files import exists

    if args.text and args.file:
        raise TextCNNError("Give a FILE or --text, not both.")
    if args.file not in (None, "-"):
        if not (exists(args.file) or _is_named(args.file)):
            raise TextCNNError(f"There is no file or folder {args.file}.")
    elif not args.text and (sys.stdin is None or sys.stdin.closed):
        raise TextCNNError("Standard input is closed. Give texts with --text, or a FILE.")
    elif not args.text and args.file is None and sys.stdin.isatty():
        raise TextCNNError("Give texts with --text, or a FILE, or - for standard input.")


def _is_named(file: str) -> bool:
    from textcnn_v1.data.named import NAMES

    return file in NAMES


def records(
    args: argparse.Namespace,
    remembered: Remembered = None,
    labels: Sequence[str] = (),
    header: list[str] | None = None,
    on_wait: Callable[[], None] | None = None,
) -> Iterator[tuple[str, Record]]:
    """Each text, with the row that it is from. The model's `labels` tell a column of labels from
    the start of a sentence, and `header` is filled with the columns' names."""
    check_texts(args)
    if not (given := args.text) and args.file not in (None, "-") and not Path(args.file).exists():
        from textcnn_v1.data.named import load_named

        given = load_named(args.file, phrases=False).train.texts
    if given:
        return ((text, (["text"], [text])) for text in given)
    from textcnn_v1.data.formats.labels import respelt
    from textcnn_v1.data.readers import read_records

    path = None if args.file in (None, "-") else Path(args.file)
    options = replace(read_options(args, remembered), known_labels=respelt(labels), on_wait=on_wait)
    stream = read_records(path, options, header)
    return chain(list(islice(stream, 1)), stream)  # A bad file is refused before any output.


def texts(
    args: argparse.Namespace, remembered: Remembered = None, labels: Sequence[str] = ()
) -> Iterator[str]:
    return (text for text, _ in records(args, remembered, labels))
