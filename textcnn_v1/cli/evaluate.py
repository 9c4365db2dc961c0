"""Score a model on labelled data."""

import argparse
from pathlib import Path
from typing import Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note, print_json, print_table, say

MOST_PRINTED_COLUMNS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_data(parser)
    parser.add_argument(
        "--plot", type=Path, metavar="IMAGE", help="draw the confusion matrix into this file"
    )
    options.add_engine(parser)


def run(args: argparse.Namespace) -> None:
    dataset = reading.read_data(args)
    examples = dataset.test or dataset.train
    if dataset.test:
        note(f"Scoring the test part of {dataset.source}.")
    stored = options.open_run(args, args.run)

    from textcnn_v1.classifier import Classifier
    from textcnn_v1.plots import draw_confusion

    with Classifier(stored, args.engine) as model:
        report = model.evaluate(examples.texts, examples.labels)
    if unseen := report["unseen_labels"]:
        listed = ", ".join(f"{name!r} ({count:,})" for name, count in list(unseen.items())[:10])
        note(f"The model never saw these labels, so they count as errors: {listed}.")
    if args.json:
        print_json(report)
    else:
        _print_report(report, model.multi_label)
    if args.plot:
        draw_confusion(report, args.plot)


def _print_report(report: dict[str, Any], multi_label: bool) -> None:
    say(
        f"{report['examples']:,} examples: accuracy {report['accuracy']:.1%}, "
        f"macro F1 {report['macro_f1']:.1%}, micro F1 {report['micro_f1']:.1%}"
    )
    say()
    print_table(
        ["label", "precision", "recall", "F1", "examples"],
        [
            [name, *(f"{s[key]:.1%}" for key in ("precision", "recall", "f1")), f"{s['support']:,}"]
            for name, s in report["per_class"].items()
        ],
    )
    if not multi_label and len(names := report["labels"]) <= MOST_PRINTED_COLUMNS:
        say()
        rows = zip(names, report["confusion_matrix"], strict=True)
        print_table(["true \\ predicted", *names], [[name, *row] for name, row in rows])
