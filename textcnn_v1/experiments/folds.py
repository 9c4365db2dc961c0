"""Cutting a data set into folds, each a data set with its own test part."""

import warnings
from dataclasses import replace

import numpy as np

from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import label_names
from textcnn_v1.data.splits import rarest_labels
from textcnn_v1.errors import TextCNNError


def make_folds(dataset: Dataset, count: int, seed: int, stratified: bool) -> list[Dataset]:
    from sklearn.model_selection import KFold, StratifiedKFold

    examples, names = dataset.train, label_names(dataset)
    strata = np.unique(rarest_labels(examples), return_inverse=True)[1]
    most = int(np.bincount(strata).max()) if stratified else len(examples)
    if not 2 <= count <= most:
        raise TextCNNError(f"--folds must lie between 2 and {most:,} for {dataset.source}.")
    splitter = (StratifiedKFold if stratified else KFold)(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # It is spread thinly.
        splits = [(a.tolist(), b.tolist()) for a, b in splitter.split(strata, strata)]
    return [
        replace(dataset, train=examples.take(train), test=examples.take(test), label_names=names)
        for train, test in splits
    ]
