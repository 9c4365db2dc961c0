"""Estimate accuracy on unseen text by cross-validation."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note, print_json, print_table, say
from textcnn_v1.cli.results import ResultTable
from textcnn_v1.config import preset_config

_SCORES = ("accuracy", "macro_f1", "micro_f1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_data(parser)
    parser.add_argument("--folds", type=options.count, default=10, metavar="N", help="default: 10")
    parser.add_argument(
        "--predictions",
        type=Path,
        metavar="FILE",
        help="write each text's out-of-fold prediction: .csv, .jsonl, .xlsx or .parquet",
    )
    parser.add_argument(
        "--baseline", action="store_true", help="also score a linear SVM on the same folds"
    )
    options.add_settings(parser)
    options.add_sweep(parser)


def run(args: argparse.Namespace) -> None:
    config = preset_config(**options.settings(args))
    table = args.predictions and ResultTable(args.predictions, args)
    dataset = reading.read_data(args, keep_records=bool(table))
    config = replace(config, multi_label=dataset.train.multi_label)

    from textcnn_v1.data import splits
    from textcnn_v1.data.prepare import label_names
    from textcnn_v1.experiments.sweep import Fold, mean_and_error, paired

    dataset = replace(dataset, label_names=label_names(dataset))
    if splits.is_toy(groups := splits.repeats(dataset, config)):
        note(splits.TOY)
    tested = splits.fold_rows(dataset.train, args.folds, config, groups)
    folds = [Fold(f"fold {n}", splits.fold_of(dataset, x), config) for n, x in enumerate(tested, 1)]
    if args.baseline:
        from textcnn_v1.experiments.baseline import svm

        folds += [Fold(f"the baseline's {fold.name}", fold.dataset, svm) for fold in folds]
    results = options.sweep(args).run(folds)
    results, linear = results[: args.folds], results[args.folds :]
    if table:
        answers: dict[int, tuple] = {}
        for mask, r in zip(tested, results, strict=True):
            answers |= zip(
                mask.nonzero()[0], zip(r["predicted"], r["confidence"], strict=True), strict=True
            )
        predicted, confidence = zip(*map(answers.get, range(len(answers))), strict=True)
        table.write_scored(dataset.train, predicted, confidence, config.multi_label)
        note(f"Wrote {len(answers):,} rows to {args.predictions}")
    means = {key: mean_and_error(results, key)[0] for key in _SCORES}
    error = mean_and_error(results)[1]
    if args.json:
        kept = [{key: r[key] for key in ("examples", *_SCORES, "best_step")} for r in results]
        more = {"baseline": paired(results, linear, _SCORES)} if linear else {}
        print_json({**means, "standard_error": error, "folds": kept, **more})
        return
    rows = [[n, *(f"{r[key]:.1%}" for key in _SCORES)] for n, r in enumerate(results, 1)]
    rows.append(["mean", *(f"{mean:.1%}" for mean in means.values())])
    print_table(["fold", "accuracy", "macro F1", "micro F1"], rows)
    say()
    say(f"Accuracy {means['accuracy']:.1%} ± {error:.1%} (standard error over the folds).")
    if linear:
        say()
        _print_baseline(means, paired(results, linear, _SCORES))


def _print_baseline(ours: dict[str, float], linear: dict[str, Any]) -> None:
    gaps = [
        f"{100 * linear['difference'][k]:+.1f} ± {100 * linear['margin'][k]:.1f}" for k in _SCORES
    ]
    rows = {"TextCNN": ours, "linear SVM": linear}
    table = [[name, *(f"{scores[key]:.1%}" for key in _SCORES)] for name, scores in rows.items()]
    print_table(["", "accuracy", "macro F1", "micro F1"], [*table, ["difference", *gaps]])
    say()
    say("Differences are in points, with a 95% interval. One that includes 0 may be chance.")
