"""From texts to the matrix of ids that the graph takes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from textcnn_v1.data.subwords import subwords
from textcnn_v1.data.tokens import TOKENIZERS, PieceCache
from textcnn_v1.errors import TextCNNError

log = logging.getLogger(__name__)

_CHUNK = 4096  # Texts whose ids are Python lists at one time.


class Encoded(NamedTuple):
    ids: np.ndarray  # [N, L]
    cut: np.ndarray  # [N], true where the text did not fit
    unknown: np.ndarray  # [N], true where no word of the text is known


@dataclass(frozen=True)
class Vocabulary:
    words: list[str] = field(repr=False)  # In id order. Id 0 pads.
    tokenizer: str  # A key of `TOKENIZERS`.
    length: int  # L
    unknown_id: int | None  # None drops unknown words.
    margin: int = 0  # Pads that come before every text.
    pad_front: bool = False  # Pad and cut at the front, not at the end.
    subwords: bool = False  # Unknown words are split, as `subwords.py` says.
    own_words: int | None = field(default=None, compare=False)  # The rest are a vector file's.

    def __post_init__(self) -> None:
        ids = 0 <= (self.unknown_id or 0) < len(self) and 0 <= (self.own_words or 0) <= len(self)
        if not (ids and self.tokenizer in TOKENIZERS and 0 <= self.margin < self.length):
            raise TextCNNError("the text rules do not fit together")

    def __len__(self) -> int:
        return len(self.words)

    @property
    def room(self) -> int:
        """The tokens of a text that are kept."""
        return self.length - self.margin

    def as_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    __getstate__ = as_dict  # Pickles leave out the caches.

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def tokens_of(self, piece: str) -> list[str]:
        tokens = TOKENIZERS[self.tokenizer].tokens(piece)
        return subwords(tokens, self.index) if self.subwords else tokens

    @cached_property
    def _ids_of(self) -> PieceCache[int]:
        rules, index, unknown_id = TOKENIZERS[self.tokenizer], self.index, self.unknown_id

        def ids_of_piece(piece: str) -> list[int]:
            ids = (index.get(token, unknown_id) for token in self.tokens_of(piece))
            return [i for i in ids if i is not None]

        return PieceCache(rules.pieces, ids_of_piece)

    def encode(self, texts: Sequence[str]) -> Encoded:
        ids = np.zeros((len(texts), self.length), np.int32)
        cut, unknown = np.zeros((2, len(texts)), bool)
        for start in range(0, len(texts), _CHUNK):
            rows = slice(start, start + _CHUNK)
            cut[rows] = self._fill(ids[rows, self.margin :], texts[rows])
            unknown[rows] = ((ids[rows] == 0) | (ids[rows] == (self.unknown_id or 0))).all(axis=1)
        return Encoded(ids, cut, unknown)

    def note(self, texts: int, cut: int, unknown: int) -> None:
        """Say what `encode` found."""
        if unknown:
            log.warning(
                f"{unknown:,} of {texts:,} texts had no known word, so their labels mean little."
            )
        if cut:
            log.warning(f"{cut:,} of {texts:,} texts were cut to the model's {self.room:,} tokens.")

    def _fill(self, ids: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """Write the texts into `ids` and say which were cut."""
        room, ids_of = ids.shape[1], self._ids_of
        # One id more than fits shows that a text was cut.
        if self.pad_front:
            rows = [list(ids_of(text))[: -room - 2 : -1] for text in texts]
        else:
            rows = [list(islice(ids_of(text), room + 1)) for text in texts]
        sizes = np.fromiter(map(len, rows), int, len(rows))
        padded = np.zeros((len(rows), room + 1), np.int32)
        padded[np.arange(room + 1) < sizes[:, None]] = np.fromiter(chain(*rows), np.int32)
        ids[:] = padded[:, room - 1 :: -1] if self.pad_front else padded[:, :room]
        return sizes > room

    def tokens(self, text: str) -> list[str]:
        """The token at each of the L positions; padding is an empty string."""
        tokens = PieceCache(TOKENIZERS[self.tokenizer].pieces, self.tokens_of)(text)
        kept = [t for t in tokens if self.unknown_id is not None or t in self.index]
        padding = [""] * self.length
        if self.pad_front:
            return (padding + kept)[-self.length :]
        return (padding[: self.margin] + kept + padding)[: self.length]
