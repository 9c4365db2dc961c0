"""Letting "enjoyable" learn from "enjoyed", through the character n-grams that they share.

In training, a word's row is the sum of its own and of its n-grams' vectors. Each saved model has
those sums in its embedding, so it is the plain network again.
"""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.config import Sized
from textcnn_v1.data.subwords import HAN, HANGUL, INNER, WORD
from textcnn_v1.graph.fast import segment_sqrt_n
from textcnn_v1.hooks import Hook, Run

SIZES = (3, 4, 5)
FEWEST_WORDS = 4  # An n-gram that fewer words have is not worth a vector.
LONGEST_WORD = 30


@dataclass
class CharNgrams(Hook):
    share_spelling: bool = False
    order = 10

    def before_build(self, run: Run) -> None:
        words, embed = run.data.vocabulary.words, run.parts["embed"]
        self.own = run.data.vocabulary.own_words or len(words)  # The others never train.
        spelt = [_ngrams(word) for word in words[: self.own]]
        counts = Counter(chain.from_iterable(spelt))
        shared = (ngram for ngram, count in counts.items() if count >= FEWEST_WORDS)
        index = {ngram: i for i, ngram in enumerate(shared, 1)}  # Row 0 stands for none.
        rows = [[index[ngram] for ngram in own if ngram in index] or [0] for own in spelt]
        rows += [[]] * (len(words) - self.own)
        flat = np.fromiter(chain.from_iterable(rows), np.int32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        self.ngrams = tf.RaggedTensor.from_row_splits(flat, starts, validate=False)
        self.adding = tf.placeholder_with_default(0.0, [])

        def with_ngrams(ids: tf.Tensor, config: Sized) -> tf.Tensor:
            shape = [len(index) + 1, config.embedding_size]
            self.table = tf.get_variable("ngrams", shape, initializer=tf.zeros_initializer())
            added, own = self._sums(tf.reshape(ids, [-1])), embed(ids, config)
            return own + tf.reshape(added, tf.shape(own)) * self.adding

        run.parts["embed"] = with_ngrams

    def begin(self, run: Run) -> None:
        own = run.cnn.W[: self.own]
        added = segment_sqrt_n(self.table, self.ngrams.values, self.ngrams.value_rowids(), self.own)
        run.saved_as[run.cnn.names.embedding] = tf.ensure_shape(own + added, own.shape)

    def before_step(self, run: Run, feed_dict: dict) -> None:
        feed_dict[self.adding] = 1.0

    def _sums(self, ids: tf.Tensor) -> tf.Tensor:
        """What n-grams add to each id's row [N, E]: their sum over the root of their number."""
        ngrams = tf.gather(self.ngrams, ids)
        distinct, places = tf.unique(ngrams.values)
        vectors, rows = tf.gather(self.table, distinct), ngrams.value_rowids()
        return segment_sqrt_n(vectors, places, rows, tf.size(ids))


def _ngrams(word: str) -> list[str]:
    letters = word.removeprefix(INNER)[:LONGEST_WORD]
    if not WORD.fullmatch(letters):  # A mark, or a stand-in such as <UNK>.
        return []
    if HAN.match(letters):
        return list(letters)
    if HANGUL.match(letters):  # Its syllables are made of two or three letters.
        letters = unicodedata.normalize("NFD", letters)
    marked = f"{letters}>" if word.startswith(INNER) else f"<{letters}>"
    found = (marked[i : i + size] for size in SIZES for i in range(len(marked) + 1 - size))
    return list(dict.fromkeys(found))
