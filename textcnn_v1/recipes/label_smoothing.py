"""Asking for less than certainty, so that texts that are already right stop growing the weights.

Multi-label targets stay as they are: their many zeros would outweigh the few ones.
"""

from dataclasses import dataclass

from textcnn_v1.errors import require
from textcnn_v1.hooks import Hook, Run


@dataclass
class LabelSmoothing(Hook):
    label_smoothing: float = 0.0  # The share of a target that is spread over all classes.

    def __post_init__(self) -> None:
        require(self, "label_smoothing", self.label_smoothing < 1, "at least 0 and below 1")

    def before_step(self, run: Run, feed_dict: dict) -> None:
        if not run.data.config.multi_label:
            targets, share = feed_dict[run.cnn.input_y], self.label_smoothing
            feed_dict[run.cnn.input_y] = (1 - share) * targets + share / targets.shape[1]
