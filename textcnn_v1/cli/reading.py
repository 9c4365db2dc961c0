"""The options that name data and texts, and say how to read them."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn_v1.errors import TextCNNError

if TYPE_CHECKING:
    from textcnn_v1.data.examples import Dataset
    from textcnn_v1.data.readers import ReadOptions


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    group.add_argument("--encoding", metavar="NAME", help="of files that are not UTF-8")
    group.add_argument("--text-column", metavar="NAME", help="where a table is ambiguous")
    group.add_argument("--label-column", metavar="NAME", help="where a table is ambiguous")


def read_options(args: argparse.Namespace) -> ReadOptions:
    from textcnn_v1.data.readers import ReadOptions

    return ReadOptions(args.encoding, args.text_column, args.label_column)


def add_data(parser: argparse.ArgumentParser) -> None:
    help_text = "files, a folder, or one of: sample, mr, sst1, sst2, subj, trec, cr, mpqa"
    parser.add_argument("data", nargs="+", metavar="DATA", help=help_text)
    add_reading(parser)


def read_data(args: argparse.Namespace) -> Dataset:
    from textcnn_v1.data.named import load_data

    return load_data(args.data, read_options(args))


def add_texts(parser: argparse.ArgumentParser) -> None:
    help_text = "a text a line, or any data file; - is standard input"
    parser.add_argument("file", nargs="?", metavar="FILE", help=help_text)
    parser.add_argument("--text", action="append", metavar="T", help="a text; may be repeated")
    add_reading(parser)


def texts(args: argparse.Namespace) -> Iterator[str]:
    from textcnn_v1.data.readers import read_texts

    if args.text and args.file:
        raise TextCNNError("Give a FILE or --text, not both.")
    if args.text:
        return iter(args.text)
    if args.file is None and sys.stdin.isatty():
        raise TextCNNError("Give texts with --text, or a FILE, or - for standard input.")
    stream = read_texts(None if args.file in (None, "-") else Path(args.file), read_options(args))
    return chain(list(islice(stream, 1)), stream)  # A bad file is refused before any output.
