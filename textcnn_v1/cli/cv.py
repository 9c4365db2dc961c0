"""Estimate accuracy on unseen text by cross-validation."""

import argparse
from dataclasses import replace

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import print_json, print_table, say
from textcnn_v1.config import preset_config

_SCORES = ("accuracy", "macro_f1", "micro_f1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_data(parser)
    parser.add_argument("--folds", type=options.count, default=10, metavar="N", help="default: 10")
    options.add_settings(parser)
    options.add_sweep(parser)


def run(args: argparse.Namespace) -> None:
    config = preset_config(**options.settings(args))
    dataset = reading.read_data(args)
    config = replace(config, multi_label=dataset.train.multi_label)

    from textcnn_v1.data.pipelines import PIPELINES
    from textcnn_v1.experiments.folds import make_folds
    from textcnn_v1.experiments.sweep import Fold, mean_and_error

    datasets = make_folds(
        dataset, args.folds, config.seed, stratified=PIPELINES[config.pipeline].stratified_folds
    )
    folds = [Fold(f"fold {n}", fold, config) for n, fold in enumerate(datasets, 1)]
    results = options.sweep(args).run(folds)
    means = {key: mean_and_error(results, key)[0] for key in _SCORES}
    error = mean_and_error(results)[1]
    if args.json:
        kept = [{key: r[key] for key in ("examples", *_SCORES, "best_step")} for r in results]
        print_json({**means, "standard_error": error, "folds": kept})
        return
    rows = [[n, *(f"{r[key]:.1%}" for key in _SCORES)] for n, r in enumerate(results, 1)]
    rows.append(["mean", *(f"{mean:.1%}" for mean in means.values())])
    print_table(["fold", "accuracy", "macro F1", "micro F1"], rows)
    say()
    say(f"Accuracy {means['accuracy']:.1%} ± {error:.1%} (standard error over the folds).")
