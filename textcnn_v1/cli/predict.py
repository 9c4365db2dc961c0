"""Label texts: one result for each, in order."""

import argparse
from itertools import tee
from pathlib import Path

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note, print_json
from textcnn_v1.cli.results import ResultTable
from textcnn_v1.errors import TextCNNError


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
    header: list[str] = []
    records = reading.records(args, stored.columns, stored.labels, header)

    from textcnn_v1.classifier import Classifier
    from textcnn_v1.cli.predictions import WRITERS, ResultColumns

    with Classifier(stored, args.engine) as model:
        if out:
            columns, (ahead, behind) = ResultColumns(model, args.top_k, out.nested), tee(records)
            values = (row for c in model.stream(t for t, _ in ahead) for row in columns.values(c))
            results = zip((own for _, own in behind), values, strict=True)
            rows = out.write(columns.names, results, header)
            if args.json:
                print_json({"out": str(args.out), "rows": rows})
            note(f"Wrote {rows:,} rows to {args.out}")
        else:
            writer = WRITERS["jsonl" if args.json else args.format](model, args.top_k)
            for chunk in model.stream(text for text, _ in records):
                writer.write(chunk)
