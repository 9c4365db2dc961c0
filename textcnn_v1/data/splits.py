"""Which examples are held out for dev, and the order in which the rest are seen."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.data.examples import Examples
from textcnn_v1.errors import TextCNNError

BRITZ_SEED = 10


def split_dev(examples: Examples, config: Config) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on and the rows held out; at least one of each."""
    size = max(1, int(config.dev_fraction * len(examples)))
    if config.pipeline == "britz":
        order = np.random.RandomState(BRITZ_SEED).permutation(len(examples))
    else:
        order = np.random.default_rng(config.seed).permutation(len(examples))
    if config.pipeline in ("britz", "kim"):
        return order[:-size], order[-size:]
    dev = _stratified(examples, order.tolist(), size)
    return np.setdiff1d(order, dev), dev


def rarest_labels(examples: Examples) -> list[str]:
    """Each example's least common label, which is the one to stratify by."""
    counts = Counter(name for names in examples.labels for name in names)
    rarest = {
        names: min(names, key=counts.__getitem__, default="") for names in set(examples.labels)
    }
    return [rarest[names] for names in examples.labels]


def _stratified(examples: Examples, order: list[int], size: int) -> np.ndarray:
    """Rows at even intervals through the data sorted by label. Each label's first one trains."""
    seen: set[str] = set()
    spare = []
    for row in order:
        if seen.issuperset(examples.labels[row]):
            spare.append(row)
        seen.update(examples.labels[row])
    if not spare:
        raise TextCNNError("There are too few examples of each label to hold any out as dev data.")
    spare.sort(key=rarest_labels(examples).__getitem__)
    size = min(size, len(spare))
    return np.array(spare)[(np.arange(size) * 2 + 1) * len(spare) // (2 * size)]


def epoch_orders(config: Config, train_size: int, dev_size: int) -> Iterator[np.ndarray]:
    """One permutation of the training rows for each epoch, without end."""
    if config.pipeline != "britz":
        seeds = ([config.seed, 1, epoch] for epoch in count())
        return (np.random.default_rng(seed).permutation(train_size) for seed in seeds)
    random = np.random.RandomState(BRITZ_SEED)
    random.permutation(train_size + dev_size)  # The same generator drew his split.
    return (random.permutation(train_size) for _ in count())
