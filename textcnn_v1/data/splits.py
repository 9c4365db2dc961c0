"""Which examples are held out for dev, and the order in which the rest are seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.data.examples import Examples
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.errors import TextCNNError


def split_dev(
    examples: Examples, config: Config, dev: Sequence[int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on and the rows held out, which `dev` may fix; at least one of each."""
    pipeline, size = PIPELINES[config.pipeline], max(1, int(config.dev_fraction * len(examples)))
    if pipeline.seed is None:
        order = np.random.default_rng(config.seed).permutation(len(examples))
    else:
        order = np.random.RandomState(pipeline.seed).permutation(len(examples))
    if dev is not None:
        held = np.array(dev)
    else:
        held = order[-size:] if pipeline.published else _stratified(examples, order.tolist(), size)
    train = order[~np.isin(order, held)]
    return train if pipeline.published else np.sort(train), held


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
    if (seed := PIPELINES[config.pipeline].seed) is None:
        seeds = ([config.seed, 1, epoch] for epoch in count())
        return (np.random.default_rng(each).permutation(train_size) for each in seeds)
    random = np.random.RandomState(seed)
    random.permutation(train_size + dev_size)  # The same generator drew the split.
    return (random.permutation(train_size) for _ in count())
