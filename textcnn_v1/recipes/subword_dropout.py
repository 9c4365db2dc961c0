"""Splitting rare words in training, as unknown words will be split, so that subwords learn."""

from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from textcnn_v1.data.subwords import word_pieces
from textcnn_v1.hooks import Hook, Run


@dataclass
class SubwordDropout(Hook):
    subword_dropout: float = 0.0  # At c, a word seen n times is split c times in c + n.
    order = 110  # After word dropout, which would take the subwords for rare words.

    def begin(self, run: Run) -> None:
        ids, vocabulary = run.data.train.ids, run.data.vocabulary
        counts = np.bincount(ids[ids > 0], minlength=len(vocabulary))
        self.chances = self.subword_dropout / (self.subword_dropout + counts)
        self.chances *= (counts > 0) & vocabulary.subwords
        words, index = vocabulary.words, vocabulary.index
        self.split = cache(lambda i: [index[p] for p in word_pieces(words[i], index, split=True)])

    def before_step(self, run: Run, feed_dict: dict) -> None:
        rows, tokens = run.tokens(feed_dict)
        chosen = run.random(5).random(len(tokens)) < self.chances[tokens]
        pieces = list(map(self.split, tokens[chosen].tolist()))
        sizes = np.ones_like(rows)
        sizes[chosen] = list(map(len, pieces))
        tokens = tokens.repeat(sizes)
        tokens[chosen.repeat(sizes)] = list(chain(*pieces))
        run.refill(feed_dict, rows.repeat(sizes), tokens)
