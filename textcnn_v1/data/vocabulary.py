"""From texts to the matrix of ids that the graph takes."""

import logging
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textcnn_v1.data.subwords import INNER, subwords
from textcnn_v1.data.tokens import FUNCTION, LOWER_CASING, TOKENIZERS, PieceCache
from textcnn_v1.errors import TextCNNError

log = logging.getLogger(__name__)

_CHUNK = 1024  # Texts that are encoded at one time.
_ID = struct.Struct("=i")


class Encoded(NamedTuple):
    ids: np.ndarray  # [N, L]
    cut: np.ndarray  # [N], true where the text did not fit
    unknown: np.ndarray  # [N], true where no word of the text is known


@dataclass(frozen=True)
class Vocabulary:
    words: list[str] = field(repr=False)  # In id order; "" where an id has no word.
    tokenizer: str  # A key of `TOKENIZERS`.
    length: int  # L
    unknown_id: int | None  # None drops unknown words.
    margin: int = 0  # Pads that come before every text.
    pad_front: bool = False  # Pad at the front, not at the end.
    subwords: bool = False  # Unknown words are split, as `subwords.py` says.
    own_words: int | None = field(default=None, compare=False)  # The rest are a vector file's.
    # Only legacy models have the rest.
    cut_front: bool | None = None  # None cuts on the side that is padded.
    pad_id: int = 0
    lower: bool = False  # Texts are lower-cased before the tokenizer sees them.
    split_at: str = ""  # And then these characters become spaces.
    function: Any = field(default=None, repr=False)  # From a text to its tokens, for `FUNCTION`.

    def __post_init__(self) -> None:
        ids = all(0 <= i < len(self) for i in (self.unknown_id or 0, self.pad_id))
        sizes = 0 <= (self.own_words or 0) <= len(self) and 0 <= self.margin < self.length
        function = self.function is None or callable(self.function)
        if not (ids and sizes and function and self.tokenizer in TOKENIZERS):
            raise TextCNNError("the text rules do not fit together")

    def __len__(self) -> int:
        return len(self.words)

    @property
    def room(self) -> int:
        """The tokens of a text that are kept."""
        return self.length - self.margin

    @property
    def cuts_front(self) -> bool:
        return self.pad_front if self.cut_front is None else self.cut_front

    def rules(self) -> dict[str, Any]:
        """How texts become ids, in the words of the options that state it."""
        lower = self.lower or self.tokenizer in LOWER_CASING
        return {
            "tokenizer": self.tokenizer,
            **({"subwords": True} if self.subwords else {}),
            **({"split_at": self.split_at} if self.split_at else {}),
            "case": "lower" if lower else "keep",
            "unknown_id": "drop" if self.unknown_id is None else self.unknown_id,
            "pad_id": self.pad_id,
            **({"margin": self.margin} if self.margin else {}),
            "pad": "front" if self.pad_front else "end",
            "cut": "front" if self.cuts_front else "end",
            "length": self.length,
        }

    def as_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "function"}

    def __getstate__(self) -> dict[str, Any]:
        """Pickles leave out the caches."""
        return self.as_dict() | {"function": self.function}

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def _pieces(self) -> Callable[[str], Sequence[str]]:
        own = self.tokenizer == FUNCTION
        pieces = self._call_function if own else TOKENIZERS[self.tokenizer].pieces
        if not (self.lower or self.split_at):
            return pieces
        lower, spaces = self.lower, dict.fromkeys(map(ord, self.split_at), " ")
        return lambda text: pieces((text.lower() if lower else text).translate(spaces))

    def _call_function(self, text: str) -> list[str]:
        if self.function is None:
            raise TextCNNError(
                "This model's texts are split by a Python function, which no file can hold. "
                "Pass it again, as in textcnn_v1.load(run, tokenizer=function)."
            )
        found = self.function(text)
        if isinstance(found, Iterable) and not isinstance(found, str):
            tokens = list(found)
            if all(isinstance(token, str) for token in tokens):
                return tokens
        raise TextCNNError(f"`tokenizer` must give a list of strings, not {found!r:.60}.")

    def tokens_of(self, piece: str) -> list[str]:
        tokens = TOKENIZERS[self.tokenizer].tokens(piece)
        return subwords(tokens, self.index) if self.subwords else tokens

    def splitter(self) -> Callable[[str], Iterator[str]]:
        """A function from a text to all its tokens, known or not."""
        return PieceCache(self._pieces, self.tokens_of)

    @cached_property
    def _ids_of(self) -> PieceCache[bytes]:
        """Ids are kept as their bytes, which join several times faster than lists do."""
        index, unknown_id = self.index, self.unknown_id

        def ids_of_piece(piece: str) -> bytes:
            ids = (index.get(token, unknown_id) for token in self.tokens_of(piece))
            return b"".join(_ID.pack(i) for i in ids if i is not None)

        return PieceCache(self._pieces, ids_of_piece)

    def encode(self, texts: Sequence[str]) -> Encoded:
        ids = np.empty((len(texts), self.length), np.int32)
        cut, unknown = np.zeros((2, len(texts)), bool)
        blank = self.pad_id if self.unknown_id is None else self.unknown_id
        for start in range(0, len(texts), _CHUNK):
            rows = slice(start, start + _CHUNK)
            ids[rows], cut[rows] = self._encode(texts[rows])
            no_word = (ids[rows] == self.pad_id) | (ids[rows] == blank)
            if self.subwords:  # A word that had to be split is not known either.
                no_word |= (inner := self._is_inner.take(ids[rows]))
                no_word[:, :-1] |= inner[:, 1:]
            unknown[rows] = no_word.all(axis=1)
        return Encoded(ids, cut, unknown)

    @cached_property
    def _is_inner(self) -> np.ndarray:
        return np.array([word.startswith(INNER) for word in self.words])

    def _encode(self, texts: Sequence[str]) -> tuple[np.ndarray, list[bool]]:
        """The ids, and which texts were cut."""
        ids_of, join, room = self._ids_of.__getitem__, b"".join, self.room
        size, pad = room * _ID.size, _ID.pack(self.pad_id)

        def enough(pieces: Sequence[str]) -> bytes:
            """One id more than fits shows that a text was cut, and most pieces give one."""
            row = join(map(ids_of, pieces[-room - 1 :] if self.cuts_front else pieces[: room + 1]))
            return row if len(row) > size else join(map(ids_of, pieces))

        each = map(self._pieces, texts)
        rows = [
            join(map(ids_of, pieces)) if len(pieces) <= room else enough(pieces) for pieces in each
        ]
        kept, pads = slice(-size, None) if self.cuts_front else slice(size), pad * room
        if self.pad_front:
            padded = [pads[len(row) :] + row[kept] for row in rows]
        else:
            padded = [row[kept] + pads[len(row) :] for row in rows]
        ids = np.frombuffer((pad * self.margin).join([b"", *padded]), np.int32)
        return ids.reshape(len(rows), -1), [len(row) > size for row in rows]

    def note(self, texts: int, cut: int, unknown: int) -> None:
        """Say what `encode` found."""
        if unknown:
            log.warning(
                f"{unknown:,} of {texts:,} texts had no known word, so their labels mean little."
            )
        if cut:
            log.warning(f"{cut:,} of {texts:,} texts were cut to the model's {self.room:,} tokens.")

    def tokens(self, text: str) -> list[str]:
        """The token at each of the L positions; padding is an empty string."""
        tokens = self.splitter()(text)
        kept = [t for t in tokens if self.unknown_id is not None or t in self.index]
        kept = kept[-self.room :] if self.cuts_front else kept[: self.room]
        padding = [""] * (self.room - len(kept))
        return [""] * self.margin + (padding + kept if self.pad_front else kept + padding)
