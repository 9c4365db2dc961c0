"""A trained model as plain values, wherever it came from."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.imported import SavedGraph


class Fit(Enum):
    """How well our graph stands in for the one that a checkpoint was trained in."""

    OWN = "our graph"
    VERIFIED = "rebuilt in our graph, and verified against its saved graph"
    UNVERIFIED = "rebuilt from names and shapes; unverified, since it has no .meta file"
    DIFFERS = "its saved graph, since our rebuild differs from that"
    FOREIGN = "its saved graph, since it is another network than ours"


@dataclass(frozen=True)
class StoredModel:
    config: Config  # Of a foreign network, only L, V, K and `multi_label` hold.
    weights: dict[str, np.ndarray] = field(repr=False)  # By our names; optimiser slots too.
    vocabulary: Vocabulary | None
    labels: tuple[str, ...]
    step: int | None = None
    threshold: float = 0.5  # For multi-label models.
    prefix: Path | None = None  # Of the checkpoint, unless the model was never saved.

    # For legacy checkpoints.
    family: str = "textcnn_v1"
    fit: Fit = Fit.OWN
    graph: SavedGraph | None = field(default=None, repr=False)
    vocabulary_fault: str | None = None  # Why the vocabulary that was found cannot be used.
    any_length: bool = False  # Nothing records L, so the config's is a guess.

    @property
    def rebuilt(self) -> bool:
        return self.fit not in (Fit.DIFFERS, Fit.FOREIGN)

    @property
    def named(self) -> bool:
        """Whether the labels are more than column numbers that we made up."""
        return self.fit is Fit.OWN or self.labels != numbered(len(self.labels))

    def require_vocabulary(self) -> Vocabulary:
        if self.vocabulary is None:
            raise TextCNNError(
                self.vocabulary_fault
                or f"No vocabulary was found for {self.prefix}, so it takes ids and not text. "
                "Name the file with --vocab (vocab= in Python)."
            )
        return self.vocabulary

    def require_rebuilt(self, action: str) -> None:
        if not self.rebuilt:
            raise TextCNNError(f"Cannot {action} {self.prefix}: it runs on {self.fit.value}.")


def numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
