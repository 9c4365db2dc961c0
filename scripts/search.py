#!/usr/bin/env python
"""Tries changes to `default` on parts held out of the training files. It reads no test file.

    scripts/search.py SETS rare_dropout=0 "num_filters=64 keep_prob=0.5"

SETS is a folder of NAME.train.* files. Each change meets the same folds and seeds as `default`,
and the table has its difference in points. Finished runs are kept, so a killed search resumes.
"""

import argparse
import ast
import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from textcnn_v1.cli.main import run_program
from textcnn_v1.cli.output import print_table
from textcnn_v1.config import preset_config
from textcnn_v1.data import splits
from textcnn_v1.data.named import load_data

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", type=Path)
    parser.add_argument("changes", nargs="+", help="NAME=VALUE, several with spaces between")
    parser.add_argument("--runs", type=int, choices=range(1, FOLDS + 1), default=2)
    parser.add_argument("--out", type=Path, default=Path("runs/folds"))
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()

    from textcnn_v1.experiments.sweep import Fold, Sweep  # Only now is TensorFlow quiet.

    pairs = ([pair.split("=") for pair in change.split()] for change in ["", *args.changes])
    recipes = [{name: ast.literal_eval(value) for name, value in own} for own in pairs]
    files, folds = sorted(args.sets.glob("*.train.*")), []
    for file in files:
        data, config = load_data([str(file)]), preset_config()
        held = splits.fold_rows(data.train, FOLDS, config, splits.repeats(data, config))
        for seed, rows in enumerate(held[: args.runs]):
            part = splits.fold_of(data, rows)
            folds += [Fold(file.name, part, preset_config(**own, seed=seed)) for own in recipes]
    results = Sweep(args.out, args.jobs).run(folds)

    figures = [(50 * (r["micro_f1"] + r["macro_f1"]), r["cpu_seconds"]) for r in results]
    scores, seconds = np.reshape(figures, (len(files), args.runs, len(recipes), 2)).mean(1).T
    table = []
    for i, name in enumerate(["default", *args.changes]):
        own = scores[i] - scores[0] * (i > 0)
        cells = (format(x, "+.1f" if i else ".1f") for x in (*own, fmean(own)))
        table.append([f"`{name}`", *cells, f"{seconds[i].sum():.0f}"])
    print_table(["", *(file.name.partition(".")[0] for file in files), "mean", "CPU s"], table)


if __name__ == "__main__":
    sys.exit(run_program(main))
