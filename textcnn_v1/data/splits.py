"""Which examples are held out, and the order in which the rest are seen.

Texts with the same tokens stay on one side, or a model is scored on what it has learnt by heart.
"""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import count

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.data.examples import Dataset, Examples
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.errors import TextCNNError

FEWEST_DISTINCT = 20  # With fewer distinct texts, data is a toy, and is split by row.
TOY = f"With under {FEWEST_DISTINCT} distinct texts, rows are split, and the score means nothing."


def text_hashes(texts: Sequence[str], tokenizer_name: str) -> np.ndarray:
    """64 bits for each text, which are the same for the same tokens."""
    joined = map("\0".join, map(tokenizer(tokenizer_name), texts))
    digests = (blake2b(text.encode(errors="surrogatepass"), digest_size=8) for text in joined)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), "<u8")


def repeats(dataset: Dataset, config: Config) -> np.ndarray:
    """For each training row, the number of its text, in order of first appearance."""
    hashes = text_hashes(dataset.train.texts, PIPELINES[config.pipeline].tokenizer(dataset))
    first, inverse = np.unique(hashes, return_index=True, return_inverse=True)[1:]
    return first.argsort().argsort()[inverse]


def is_toy(groups: np.ndarray) -> bool:
    return groups.max() + 1 < FEWEST_DISTINCT


def dev_rows(examples: Examples, config: Config, groups: np.ndarray | None = None) -> list[int]:
    """At least one row, and never all. `groups` are from `repeats`; without them it is by row."""
    size = max(1, int(config.dev_fraction * len(examples)))
    if PIPELINES[config.pipeline].published:
        return _shuffled(len(examples), config)[-size:].tolist()
    if groups is None or is_toy(groups):
        groups = np.arange(len(examples))
    texts, copies = _merged(examples, groups), np.bincount(groups)
    seen: set[str] = set()
    spare = []  # Each label's first text trains, and so does one that would fill the dev part.
    for text in _shuffled(len(texts), config).tolist():
        if seen.issuperset(texts.labels[text]) and copies[text] <= size:
            spare.append(text)
        seen.update(texts.labels[text])
    if not spare:
        raise TextCNNError("There are too few examples of each label to hold any out as dev data.")
    spare.sort(key=rarest_labels(texts).__getitem__)
    count = min(max(1, int(config.dev_fraction * len(texts))), len(spare))
    held = np.array(spare)[(np.arange(count) * 2 + 1) * len(spare) // (2 * count)]  # Evenly spaced.
    rows, ends = np.argsort(groups, kind="stable"), np.cumsum(copies)
    return np.concatenate([rows[ends[text] - copies[text] : ends[text]] for text in held]).tolist()


def train_rows(size: int, config: Config, dev: Sequence[int]) -> list[int]:
    order = _shuffled(size, config) if PIPELINES[config.pipeline].published else np.arange(size)
    return order[~np.isin(order, dev)].tolist()


def fold_rows(
    examples: Examples, count: int, config: Config, groups: np.ndarray | None = None
) -> list[np.ndarray]:
    """For each fold, which rows it tests."""
    from sklearn.model_selection import KFold, StratifiedKFold

    if groups is None or is_toy(groups):
        groups = np.arange(len(examples))
    strata = np.unique(rarest_labels(_merged(examples, groups)), return_inverse=True)[1]
    stratified = PIPELINES[config.pipeline].stratified_folds
    most = int(np.bincount(strata).max()) if stratified else len(strata)
    if not 2 <= count <= most:
        raise TextCNNError(f"`folds` must lie between 2 and {most:,} for this data.")
    kind = StratifiedKFold if stratified else KFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # It is spread thinly.
        splits = kind(count, shuffle=True, random_state=config.seed).split(strata, strata)
        return [np.isin(groups, test) for _, test in splits]


def fold_of(dataset: Dataset, tested: np.ndarray) -> Dataset:
    train, test = (dataset.train.take(np.flatnonzero(x).tolist()) for x in (~tested, tested))
    return replace(dataset, train=train, test=test)


def _merged(examples: Examples, groups: np.ndarray) -> Examples:
    """One example for each group, with the labels of its first row. Its text is left out."""
    first = np.unique(groups, return_index=True)[1].tolist()
    return Examples([""] * len(first), [examples.labels[row] for row in first])


def _shuffled(size: int, config: Config) -> np.ndarray:
    seed = PIPELINES[config.pipeline].seed
    random = np.random.default_rng(config.seed) if seed is None else np.random.RandomState(seed)
    return random.permutation(size)


def rarest_labels(examples: Examples) -> list[str]:
    """Each example's least common label, which is the one to stratify by."""
    counts = Counter(name for names in examples.labels for name in names)
    rarest = {
        names: min(names, key=counts.__getitem__, default="") for names in set(examples.labels)
    }
    return [rarest[names] for names in examples.labels]


def epoch_orders(config: Config, train_size: int, dev_size: int) -> Iterator[np.ndarray]:
    """One permutation of the training rows for each epoch, without end."""
    if (seed := PIPELINES[config.pipeline].seed) is None:
        seeds = ([config.seed, 1, epoch] for epoch in count())
        return (np.random.default_rng(each).permutation(train_size) for each in seeds)
    random = np.random.RandomState(seed)
    random.permutation(train_size + dev_size)  # The same generator drew the split.
    return (random.permutation(train_size) for _ in count())
