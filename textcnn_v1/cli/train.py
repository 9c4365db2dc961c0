"""Train a model and save it as a run folder."""

import argparse
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.data import opening_line
from textcnn_v1.cli.output import note, print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_data(parser)
    parser.add_argument(
        "--out", type=Path, metavar="RUN", help="a new folder (default: runs/DATE-TIME)"
    )
    parser.add_argument(
        "--dev",
        action="append",
        metavar="FILE",
        help="picks the best step (default: a tenth of DATA)",
    )
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out")
    parser.add_argument(
        "--init-from", type=Path, metavar="RUN", help="start from this model, ours or legacy"
    )
    parser.add_argument("--histograms", action="store_true", help="log gradients for TensorBoard")
    options.add_engine(parser)
    options.add_settings(parser)
    options.add_legacy(parser)


def _remembered(args: argparse.Namespace) -> reading.Remembered:
    """The columns that a resumed run began with."""
    if not (args.resume and args.out):
        return None
    from textcnn_v1.runs.folder import RunFolder

    return folder.description().columns if (folder := RunFolder(args.out)).exists() else None


def run(args: argparse.Namespace) -> None:
    settings = options.settings(args)
    out = args.out or (None if args.resume else Path("runs", time.strftime("%Y%m%d-%H%M%S")))
    source = options.open_run(args, args.init_from) if args.init_from else None
    dataset = reading.read_data(args, _remembered(args) or (source.columns if source else None))
    if args.dev:
        dataset = replace(dataset, dev=reading.read_dev(args, dataset))
    if len(dataset.train.label_set()) > 1:  # Or else it is about to be refused.
        note(opening_line(dataset))

    from textcnn_v1.cli.progress import Progress
    from textcnn_v1.runs.training import RunOptions, train_run

    with closing(Progress()) as progress:
        how = RunOptions(
            out, args.resume, source, args.engine, histograms=args.histograms, hooks=[progress]
        )
        model, history, data = train_run(dataset, settings, how)

    best = history.best
    assert best is not None
    result = {
        "run": str(out),
        "steps": history.step,
        "best_step": history.best_step,
        "dev_accuracy": best.dev_accuracy,
        "vocab_size": model.config.vocab_size,
        "sequence_length": model.config.sequence_length,
        "train_examples": len(data.train),
        "dev_examples": len(data.dev),
        "train_seconds": round(history.seconds, 2),
    }
    if source:
        result["new_words"] = model.config.vocab_size - source.config.vocab_size
        result["new_labels"] = model.config.num_classes - source.config.num_classes
    score = f"dev accuracy {best.dev_accuracy:.1%}"
    if model.config.multi_label:
        result |= {"dev_micro_f1": best.dev_score, "threshold": best.threshold}
        score = f"dev micro F1 {best.dev_score:.1%} with threshold {best.threshold:g}"
    if args.json:
        print_json(result)
    else:
        say(f"Trained {history.step:,} steps in {history.seconds:.0f} s.")
        if history.refitted:
            score += f" at step {best.step:,}, before dev joined training"
        say(f"Saved step {history.best_step:,}, {score}, in {out}")
