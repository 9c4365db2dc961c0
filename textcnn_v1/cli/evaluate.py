"""Score a model on labelled data."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.destination import Destination
from textcnn_v1.cli.output import note, print_json, print_table, say
from textcnn_v1.cli.results import ResultTable

if TYPE_CHECKING:
    from textcnn_v1.classifier import Classifier
    from textcnn_v1.data.examples import Examples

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
        report = model.evaluate(examples.texts, examples.labels)
        if mistakes:
            note(
                f"Wrote {_write_mistakes(model, examples, mistakes):,} mistakes to {args.mistakes}"
            )
    if unseen := report["unseen_labels"]:
        listed = ", ".join(f"{name!r} ({count:,})" for name, count in list(unseen.items())[:10])
        note(f"The model never saw these labels, so they count as errors: {listed}.")
    if args.json:
        print_json(report)
    else:
        _print_report(report, model.multi_label)
    if plot:
        plot.write_bytes(render(confusion_figure(report), args.plot))


def _write_mistakes(model: Classifier, examples: Examples, table: ResultTable) -> int:
    """In multi-label data, the confidence is that of the surest wrong yes or no."""
    from textcnn_v1.data.formats.labels import label_name

    names = {label: label_name(label) or label for label in model.labels}  # Once `1.0`, now `1`.
    column = {name: i for i, name in enumerate(names.values())}
    results = (
        pair
        for chunk in model.stream(examples.texts)
        for pair in zip(model.decide(chunk.probabilities), chunk.probabilities, strict=True)
    )
    wrong = []
    for row, (decision, chances) in enumerate(results):
        given = [names[label] for label in (decision if model.multi_label else [decision])]
        extra, missed = (
            set(given) - set(examples.labels[row]),
            set(examples.labels[row]) - set(given),
        )
        sure = [float(chances[column[name]]) for name in extra]
        if model.multi_label:
            sure += [1 - float(chances[column[name]]) if name in column else 1 for name in missed]
        if sure:
            wrong.append((row, given, max(sure)))
    wrong.sort(key=lambda mistake: -mistake[2])
    rows, predicted, confidence = zip(*wrong, strict=True) if wrong else ((), (), ())
    return table.write_scored(examples.take(rows), predicted, confidence, model.multi_label)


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
