"""Score a model on labelled data."""

import argparse
from pathlib import Path
from typing import Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.destination import Destination
from textcnn_v1.cli.output import note, print_json, print_table, say
from textcnn_v1.cli.results import ResultTable

MOST_PRINTED_COLUMNS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_data(parser)
    parser.add_argument(
        "--plot", type=Path, metavar="IMAGE", help="draw the confusion matrix into this file"
    )
    parser.add_argument(
        "--mistakes",
        type=Path,
        metavar="FILE",
        help="list the errors, most confident first: .csv, .jsonl, .xlsx or .parquet",
    )
    options.add_engine(parser)


def run(args: argparse.Namespace) -> None:
    mistakes = args.mistakes and ResultTable(args.mistakes, args)
    if plot := args.plot and Destination(args.plot, args):
        from textcnn_v1.plots import confusion_figure, image_format, render

        image_format(args.plot)
    stored = options.open_run(args, args.run)
    dataset = reading.read_data(args, stored.columns, keep_records=bool(mistakes))
    part, examples = list(dataset.parts().items())[-1]
    if part != "train":
        note(f"Scoring the {part} part of {dataset.source}.")
    if skipped := sum(file["skipped"] for file in dataset.files):
        note(f"Rows without a label were left out: {skipped:,}.")

    from textcnn_v1.classifier import Classifier

    with Classifier(stored, args.engine) as model:
        report, predicted, confidence = model.score(examples)
    if mistakes:
        wrong = [i for i, true in enumerate(examples.labels) if set(true) != set(predicted[i])]
        wrong.sort(key=lambda i: -confidence[i])
        answers = [predicted[i] for i in wrong], [confidence[i] for i in wrong]
        mistakes.write_scored(examples.take(wrong), *answers, model.multi_label)
        note(f"Wrote {len(wrong):,} mistakes to {args.mistakes}")
    if args.json:
        print_json(report)
    else:
        _print_report(report, model.multi_label)
    if plot:
        plot.write_bytes(render(confusion_figure(report), args.plot))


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
