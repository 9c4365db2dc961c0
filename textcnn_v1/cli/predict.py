"""Label texts: one result for each, in order."""

import argparse
import sys

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_texts(parser)
    parser.add_argument(
        "--format", choices=("table", "csv", "jsonl"), default="table", help="--json means jsonl"
    )
    parser.add_argument(
        "--top-k", type=options.count, metavar="K", help="show the K likeliest labels"
    )
    options.add_engine(parser)


def run(args: argparse.Namespace) -> None:
    texts = reading.texts(args)
    stored = options.open_run(args, args.run)

    from textcnn_v1.classifier import Classifier
    from textcnn_v1.cli.predictions import WRITERS

    total = cut = unknown = 0
    with Classifier(stored, args.engine) as model:
        length = model.vocabulary.room
        writer = WRITERS["jsonl" if args.json else args.format](model, args.top_k)
        for chunk in model.stream(texts):
            writer.write(chunk)
            total += len(chunk.texts)
            cut += int(chunk.cut.sum())
            unknown += int(chunk.unknown.sum())
    sys.stdout.flush()
    if unknown:
        note(f"{unknown:,} of {total:,} texts had no known word, so their labels mean little.")
    if cut:
        note(f"{cut:,} of {total:,} texts were cut to the model's {length:,} tokens.")
