"""Table 2 of Kim (2014), by his protocol."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from textcnn_v1.config import PRESETS, preset_config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.named import load_named
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.splits import fold_of, fold_rows, text_hashes
from textcnn_v1.experiments.baseline import tfidf
from textcnn_v1.experiments.published import HARVARD_RAND, TABLE_2, VARIANTS
from textcnn_v1.experiments.sweep import Fold, Sweep, mean_and_error

FOLDS = 10
# A set with a fixed test part is run with this many seeds. SST takes long, so it has one.
SEEDS = {"trec": 5, "sst1": 1, "sst2": 1}


def reproduce_kim(
    sweep: Sweep, sets: Sequence[str], variants: Sequence[str], vectors: str
) -> list[dict[str, Any]]:
    """One cell for each variant and set, in percent."""
    cells = {(v, name): cell_folds(name, v, vectors) for v in variants for name in sets}
    folds = [fold for cell in cells.values() for fold in cell]
    # The longest go first, so that no core waits for one at the end.
    folds.sort(key=lambda fold: -len(fold.dataset.train))
    results = dict(zip((fold.name for fold in folds), sweep.run(folds), strict=True))
    return [
        _cell(variant, name, [results[fold.name] for fold in cell], vectors)
        | {"in_training": fmean(share_in_training(fold.dataset) for fold in cell)}
        for (variant, name), cell in cells.items()
    ]


def share_in_training(fold: Dataset) -> float:
    """Of the test texts, in percent. The published splits let repeats fall on both sides."""
    assert fold.test is not None
    name = PIPELINES["kim"].tokenizer(fold)
    test, train = (text_hashes(part.texts, name) for part in (fold.test, fold.train))
    return 100 * float(np.isin(test, train).mean())


def cell_folds(name: str, variant: str, vectors: str) -> list[Fold]:
    dataset = load_named(name)
    settings, pretrained, _ = VARIANTS[variant]
    if dataset.test:
        datasets = [dataset] * (SEEDS[name] if settings else 1)
    else:
        datasets = [
            fold_of(dataset, rows) for rows in fold_rows(dataset.train, FOLDS, PRESETS["kim"])
        ]
    source = vectors if pretrained else None
    return [
        Fold(
            f"{variant} on {name}, run {seed + 1}",
            fold,
            preset_config(**settings, vectors=source, seed=seed) if settings else tfidf,
            by_row=True,
        )
        for seed, fold in enumerate(datasets)
    ]


def _cell(variant: str, name: str, results: list[dict[str, Any]], vectors: str) -> dict[str, Any]:
    _, pretrained, against = VARIANTS[variant]
    mean, error = (100 * value for value in mean_and_error(results))
    return {
        "variant": variant,
        "set": name,
        "vectors": vectors if pretrained else None,
        "accuracy": mean,
        "standard_error": error,
        "against": against,
        "published": TABLE_2[against][name],
        "difference": mean - TABLE_2[against][name],
        "harvard": HARVARD_RAND[name] if variant == "rand" else None,
        "runs": [100 * result["accuracy"] for result in results],
        "cpu_seconds": sum(result["cpu_seconds"] for result in results),
    }
