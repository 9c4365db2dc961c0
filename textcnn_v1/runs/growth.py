"""Making room in a trained model for new words and new labels. The old ones keep their place."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import Bundle
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.formats.labels import respelt
from textcnn_v1.data.pipelines import MOST_WORDS
from textcnn_v1.data.prepare import label_names
from textcnn_v1.data.subwords import short_enough, word_pieces
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.names import NAMES

log = logging.getLogger(__name__)

HANDICAP = 3.0  # A new label's logit starts so far below the mean of the others, or below zero.


def grown_labels(source: Bundle, dataset: Dataset) -> tuple[str, ...]:
    old, given = respelt(source.labels), label_names(dataset)
    new = tuple(name for name in given if name not in old)
    if new and not source.named and not set(old) < set(given):
        if len(given) != len(old):
            raise TextCNNError(
                f"The checkpoint does not name its {len(old)} classes, so nothing tells which of "
                "the data's labels are new. Give the old names in column order with `labels`."
            )
        log.warning(
            f"The checkpoint does not name its classes. Its columns are taken as "
            f"{', '.join(given[:10])}; `labels` gives another order."
        )
        return given
    spellings = {name.casefold(): name for name in old}
    if name := next((name for name in new if name.casefold() in spellings), None):
        raise TextCNNError(
            f"{dataset.source} has the label {name!r}, and the model has "
            f"{spellings[name.casefold()]!r}. Spell them alike."
        )
    return old + new


def grown_vocabulary(old: Vocabulary, texts: Sequence[str]) -> Vocabulary:
    """With the words that the texts add, after the others."""
    kept = slice(-old.room, None) if old.cuts_front else slice(old.room)
    rows = [list(tokens)[kept] for tokens in map(replace(old, subwords=False).splitter(), texts)]
    if 2 * (empty := rows.count([])) > len(rows):
        raise TextCNNError(
            f"The model's tokenizer, {old.tokenizer}, finds no word in {empty:,} of {len(rows):,} "
            "training texts. Train a new model, without `init_from`."
        )
    counts = Counter(word for word in chain.from_iterable(rows) if word not in old.index)
    new = [word for word, _ in counts.most_common(MOST_WORDS)]
    return replace(old, words=old.words + (short_enough(new) if old.subwords else new))


def grown_weights(source: Bundle, vocabulary: Vocabulary, labels: Sequence[str]) -> Arrays:
    """With new rows and columns that leave the model's answers as they were."""
    weights, names = dict(source.weights), NAMES[source.config.names]
    old = source.require_vocabulary()
    # Rows that never train must differ from the start, so `filled_up` makes those.
    if source.config.vector_mode != "frozen":
        read_as = [_ids_before(old, word) for word in vocabulary.words[len(old) :]]
        for name in weights.keys() & {names.embedding, names.static_embedding}:
            table = weights[name]
            weights[name] = np.vstack([table, *(table[ids].mean(axis=0) for ids in read_as)])
    # Below the mean of the old logits, a new one changes no answer until it has learnt.
    for name, handicap in ((names.output, 0), (names.output_bias, HANDICAP)):
        column = weights[name].mean(axis=-1, keepdims=True) * (not source.config.multi_label)
        columns = [column - handicap] * (len(labels) - len(source.labels))
        weights[name] = np.concatenate([weights[name], *columns], axis=-1)
    return weights


def _ids_before(old: Vocabulary, word: str) -> list[int]:
    """What a new word has been read as so far: its subwords, or else the unknown word."""
    unknown = old.pad_id if old.unknown_id is None else old.unknown_id
    pieces = word_pieces(word, old.index) if old.subwords else [word]
    return [old.index.get(piece, unknown) for piece in pieces]


def filled_up(old: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """A grown variable's initial values, with the old ones in its first rows and columns."""
    if old.ndim != fresh.ndim or np.greater(old.shape, fresh.shape).any():
        return old  # It did not grow, and is refused for its shape.
    fresh = fresh.copy()
    fresh[*map(slice, old.shape)] = old
    return fresh
