"""Making words unknown in training: rare ones are easy to learn by heart, and <UNK> must learn."""

from dataclasses import dataclass

import numpy as np

from textcnn_v1.errors import require
from textcnn_v1.hooks import Hook, Run


@dataclass
class WordDropout(Hook):
    word_dropout: float = 0.0  # The share of all words that is replaced.
    rare_dropout: float = 0.0  # At c, a word seen n times is also replaced c times in c + n.

    def __post_init__(self) -> None:
        require(self, "word_dropout", self.word_dropout < 1, "at least 0 and below 1")

    def begin(self, run: Run) -> None:
        ids = run.data.train.ids
        counts = np.bincount(ids[ids > 0], minlength=len(run.data.vocabulary))
        rare = self.rare_dropout / (self.rare_dropout + counts.clip(1))
        self.chances = np.where(counts > 0, self.word_dropout + rare, 0)  # For each id.

    def before_step(self, run: Run, feed_dict: dict) -> None:
        ids = feed_dict[run.cnn.input_x]
        noise = run.random(2).random(ids.shape)
        ids[noise < self.chances[ids]] = run.data.vocabulary.unknown_id or 0
