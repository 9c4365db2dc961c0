"""From a data set to the arrays that training needs."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from textcnn_v1.config import Config, Sized
from textcnn_v1.data import splits
from textcnn_v1.data.examples import Dataset, Examples
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.data.vectors import read_vectors
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.limits import check_limits

log = logging.getLogger(__name__)

FEW_DEV_EXAMPLES = 30

type VectorReader = Callable[[str, Collection[str], int], Mapping[str, np.ndarray]]


class Targets:
    """The [N, K] matrix of labels, stored as the columns of its distinct rows."""

    def __init__(self, labels: Sequence[tuple[str, ...]], names: Sequence[str]) -> None:
        columns = {name: i for i, name in enumerate(names)}
        codes = {row: i for i, row in enumerate(dict.fromkeys(labels))}
        self._codes, self._width = np.array([codes[row] for row in labels], np.int32), len(names)
        self._columns = [[columns[name] for name in row] for row in codes]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        own = [self._columns[code] for code in self._codes[rows].tolist()]
        matrix = np.zeros((len(own), self._width), bool)
        matrix[np.arange(len(own)).repeat(list(map(len, own))), list(chain(*own))] = True
        return matrix


@dataclass(frozen=True)
class Part:
    ids: np.ndarray  # [N, L]
    targets: Targets
    hashes: np.ndarray  # [N], of the texts.

    def __len__(self) -> int:
        return len(self.ids)


class Vectors(NamedTuple):
    """Pretrained rows of the embedding."""

    ids: np.ndarray
    values: np.ndarray

    def scaled(self, length: float) -> Vectors:
        """The same directions at one length, so that no word wins a maximum by size alone."""
        lengths = np.linalg.norm(self.values, axis=1, keepdims=True)
        return Vectors(self.ids, self.values / np.where(lengths, lengths, 1) * length)


@dataclass(frozen=True)
class Prepared:
    config: Sized
    vocabulary: Vocabulary
    labels: tuple[str, ...]
    train: Part
    dev: Part
    vectors: Vectors | None
    dev_rows: list[int] | None  # Of the data set, unless it brought its own dev part.

    def batches(
        self, done: int, orders: Iterator[np.ndarray] | None = None
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Step number, ids and targets, from step `done + 1` on. They follow from the seed."""
        train, size = self.train, self.config.batch_size
        orders = orders or splits.epoch_orders(self.config, len(train), len(self.dev))
        rows = (order[i : i + size] for order in orders for i in range(0, len(order), size))
        for step, batch in enumerate(islice(rows, done, None), done + 1):
            yield step, train.ids[batch], train.targets[batch]


def prepare(
    dataset: Dataset,
    config: Config,
    vocabulary: Vocabulary | None = None,
    labels: Sequence[str] | None = None,
    dev_rows: list[int] | None = None,
    read: VectorReader = read_vectors,
) -> Prepared:
    """A model that training continues from brings its vocabulary, labels and dev rows."""
    labels = tuple(labels or label_names(dataset))
    train, dev = dataset.train, dataset.dev
    multi_label = config.multi_label or train.multi_label or bool(dev and dev.multi_label)
    config = replace(config, multi_label=multi_label)
    check_limits(config, len(train))
    _check_labels(dataset, labels)
    if dev is None:
        if dev_rows is None:
            dev_rows = splits.dev_rows(train, config, splits.repeats(dataset, config))
        train, dev = (
            train.take(splits.train_rows(len(train), config, dev_rows)),
            train.take(dev_rows),
        )

    vectors, pipeline = None, PIPELINES[config.pipeline]
    if vocabulary is None:
        vocabulary = pipeline.fit(dataset, train.texts, config)
        if not any(
            next(tokens, "") for tokens in map(tokenizer(vocabulary.tokenizer), train.texts)
        ):
            raise TextCNNError(f"{dataset.source}: the training texts have no words in them.")
        if config.vectors:
            vocabulary, vectors = _with_vectors(
                vocabulary, config.vectors, pipeline.extra_vectors, read
            )
            if config.vector_length:
                vectors = vectors.scaled(config.vector_length)
            config = replace(config, embedding_size=vectors.values.shape[1])
        elif config.vector_mode != "tuned":
            raise TextCNNError(f"`vector_mode` {config.vector_mode} needs `vectors`.")
    sizes = {"vocab_size": len(vocabulary), "num_classes": len(labels)}
    sized = Sized.of(config, sequence_length=vocabulary.length, **sizes)
    check_limits(sized, len(train) + len(dev))

    log.info(
        f"Vocabulary {len(vocabulary):,}, length {vocabulary.length:,}, {len(labels):,} labels, "
        f"train/dev split {len(train):,}/{len(dev):,}."
    )
    parts = [_encode(*part, vocabulary, labels) for part in ((train, "training"), (dev, "dev"))]
    if dev_rows and len(np.union1d(parts[0].hashes, parts[1].hashes)) < splits.FEWEST_DISTINCT:
        log.warning(splits.TOY)
    elif shared := np.isin(parts[1].hashes, parts[0].hashes).sum():
        log.warning(f"{shared:,} of {len(dev):,} dev texts are also in training, which flatters.")
    if len(dev) < FEW_DEV_EXAMPLES:
        log.warning(
            f"{len(train) + len(dev):,} examples are too few to trust the score: "
            f"it rests on the {len(dev)} held out."
        )
    return Prepared(sized, vocabulary, labels, parts[0], parts[1], vectors, dev_rows)


def label_names(dataset: Dataset) -> tuple[str, ...]:
    found = sorted(dataset.train.label_set())
    if len(found) < 2:
        what = f"only one label, {found[0]!r}" if found else "no label"
        raise TextCNNError(f"{dataset.source}: there is {what}. Training needs two or more.")
    if all(name.isdecimal() for name in found):
        found.sort(key=int)
    return dataset.label_names or tuple(found)


def _check_labels(dataset: Dataset, labels: Sequence[str]) -> None:
    for part, what in ((dataset.train, dataset.source), (dataset.dev, "The dev data")):
        if part is not None and not part:
            raise TextCNNError(f"{what} has no examples.")
        if part and (unknown := sorted(part.label_set() - set(labels))):
            known = ", ".join(map(repr, labels[:10])) + (", ..." if len(labels) > 10 else "")
            raise TextCNNError(f"{what} has the label {unknown[0]!r}; the model's are {known}.")


def _with_vectors(
    vocabulary: Vocabulary, source: str, most_extra: int, read: VectorReader
) -> tuple[Vocabulary, Vectors]:
    own = vocabulary.words[(vocabulary.unknown_id or 0) + 1 :]
    found = read(source, own, most_extra)
    covered = sum(word in found for word in own)
    if not covered:
        raise TextCNNError(f"{source} has a vector for none of the data's {len(own):,} words.")
    tokens = tokenizer(vocabulary.tokenizer)
    # A word such as "New_York" is no use: no text would ever yield it.
    extra = [w for w in found if w not in vocabulary.index and list(tokens(w)) == [w]]
    log.info(
        f"Vectors cover {covered:,} of {len(own):,} words ({covered / len(own):.1%}) "
        f"and add {len(extra):,} more."
    )
    vocabulary = replace(vocabulary, words=vocabulary.words + extra, own_words=len(vocabulary))
    words = [word for word in own + extra if word in found]
    ids = np.array([vocabulary.index[word] for word in words])
    return vocabulary, Vectors(ids, np.stack([found[word] for word in words]))


def _encode(examples: Examples, name: str, vocabulary: Vocabulary, labels: Sequence[str]) -> Part:
    encoded = vocabulary.encode(examples.texts)
    hashes = splits.text_hashes(examples.texts, vocabulary.tokenizer)
    if cut := int(encoded.cut.sum()):
        log.warning(
            f"{cut:,} of {len(examples):,} {name} texts were cut to {vocabulary.room:,} tokens; "
            "`sequence_length` sets that."
        )
    return Part(encoded.ids, Targets(examples.labels, labels), hashes)
