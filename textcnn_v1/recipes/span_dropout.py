"""Showing a long text only in part, so that more than its few strongest words learn.

A maximum passes its gradient to one place in a text. With most of the text hidden, other places
get their turn, and a step costs less.
"""

from dataclasses import dataclass

import numpy as np

from textcnn_v1.errors import require
from textcnn_v1.hooks import Hook, Run

SPAN = 8  # Tokens that stay or go together.
FEWEST_TOKENS = 64  # So many are kept, on average. A shorter text stays whole.


@dataclass
class SpanDropout(Hook):
    span_dropout: float = 0.0  # The share of a long text that is left out.
    order = 5  # It sets the epoch that other hooks read.

    def __post_init__(self) -> None:
        require(self, "span_dropout", self.span_dropout < 1, "at least 0 and below 1")

    def begin(self, run: Run) -> None:
        """An epoch of decay lasts until each token has been shown once."""
        lengths = np.count_nonzero(run.data.train.ids, axis=1)
        shown = np.average(self._kept(lengths), weights=lengths.clip(1))
        run.epoch = max(run.epoch, int(len(lengths) // run.data.config.batch_size / shown))

    def before_step(self, run: Run, feed_dict: dict) -> None:
        (rows, tokens), random = run.tokens(feed_dict), run.random(3)
        noise = random.random(len(rows) // SPAN + 2).repeat(SPAN)[random.integers(SPAN) :]
        kept = noise[: len(rows)] < self._kept(np.bincount(rows))[rows]
        run.refill(feed_dict, rows[kept], tokens[kept])

    def _kept(self, lengths: np.ndarray) -> np.ndarray:
        return (FEWEST_TOKENS / lengths.clip(1)).clip(1 - self.span_dropout, 1)
