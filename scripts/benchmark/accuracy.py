"""`default` and the linear peer, on a folder of NAME.train.* and NAME.test.* files."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

from textcnn_v1.cli.output import print_table
from textcnn_v1.config import PRESETS
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.named import load_data, load_named
from textcnn_v1.experiments.baseline import svm
from textcnn_v1.experiments.sweep import Fold, Result, Sweep


def read_sets(folder: Path) -> dict[str, Dataset]:
    names = sorted(file.name.partition(".")[0] for file in folder.glob("*.train.*"))
    return {name: load_data(list(map(str, folder.glob(f"{name}.t*")))) for name in names}


def score(result: Result) -> float:
    return 50 * (result["micro_f1"] + result["macro_f1"])


def accuracy(sets: Path | None, seeds: int, out: Path, tiny: bool) -> None:
    config = PRESETS["default"].changed(steps=2 if tiny else None)
    if sets:
        datasets = read_sets(sets)
    else:
        sample = load_named("sample")
        train, test = sample.train.take(range(800)), sample.train.take(range(800, 1000))
        datasets = {"sample": replace(sample, train=train, test=test)}
    methods: list = [svm, *(config.changed(seed=seed) for seed in range(seeds))]
    folds = [Fold(name, data, method) for name, data in datasets.items() for method in methods]
    results, rows = iter(Sweep(out, 1 if tiny else -1).run(folds)), {}
    for name in datasets:
        peer, *ours = (next(results) for _ in methods)
        own, seconds = fmean(map(score, ours)), fmean(run["cpu_seconds"] for run in ours)
        rows[name] = [own, score(peer), own - score(peer), seconds, peer["cpu_seconds"]]
    columns = list(zip(*rows.values(), strict=True))
    rows["**mean, or sum**"] = [*map(fmean, columns[:3]), *map(sum, columns[3:])]
    styles = (".1f", ".1f", "+.1f", ".1f", ".1f")
    print_table(
        ["set", "`default`", "linear SVM", "difference", "CPU s, `default`", "CPU s, SVM"],
        [[name, *map(format, row, styles, strict=True)] for name, row in rows.items()],
    )
