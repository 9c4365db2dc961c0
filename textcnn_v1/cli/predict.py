"""Label texts: one result for each, in order."""

import argparse
import sys
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note, print_json
from textcnn_v1.cli.results import ResultTable
from textcnn_v1.errors import TextCNNError

if TYPE_CHECKING:
    from textcnn_v1.classifier import Classifier


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_texts(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="OUT",
        help="write the input's own columns and the results: .csv, .jsonl, .xlsx or .parquet",
    )
    parser.add_argument(
        "--format", choices=("table", "csv", "jsonl"), default="table", help="--json means jsonl"
    )
    parser.add_argument(
        "--top-k", type=options.count, metavar="K", help="show the K likeliest labels"
    )
    options.add_engine(parser)


def run(args: argparse.Namespace) -> None:
    reading.check_texts(args)
    out = args.out and ResultTable(args.out, args)
    if out and args.format not in ("table", args.out.suffix[1:].lower()):
        raise TextCNNError(
            f"The suffix of --out names its format. Leave out --format {args.format}."
        )
    stored = options.open_run(args, args.run)

    from textcnn_v1.classifier import Classifier

    with Classifier(stored, args.engine) as model:
        if out:
            _write(model, out, args)
        else:
            _print(model, args)


def _write(model: Classifier, out: ResultTable, args: argparse.Namespace) -> None:
    from textcnn_v1.cli.predictions import ResultColumns

    header: list[str] = []
    ahead, behind = tee(reading.records(args, model.stored.columns, model.labels, header))
    columns = ResultColumns(model, args.top_k, out.nested)
    values = (row for c in model.stream(text for text, _ in ahead) for row in columns.values(c))
    rows = out.write(columns.names, zip((own for _, own in behind), values, strict=True), header)
    if args.json:
        print_json({"out": str(args.out), "rows": rows})
    note(f"Wrote {rows:,} rows to {args.out}")


def _print(model: Classifier, args: argparse.Namespace) -> None:
    """All that has been read is answered before each wait for standard input."""
    import numpy as np

    from textcnn_v1.cli.predictions import WRITERS

    vocabulary, tally = model.vocabulary, np.zeros(3, int)
    waiting: list[str] = []

    def answer() -> None:
        for chunk in model.stream(waiting, tally):
            writer.write(chunk)
        waiting.clear()
        sys.stdout.flush()

    records = reading.records(args, model.stored.columns, model.labels, on_wait=answer)
    writer = WRITERS["jsonl" if args.json else args.format](model, args.top_k)
    for text, _ in records:
        waiting.append(text)
        if len(waiting) >= model.chunk_size:
            answer()
    answer()
    vocabulary.note(*tally)
