"""Which runs of letters the words of a vocabulary have in common."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

SIZES = (3, 4, 5)
FEWEST_WORDS = 4  # A piece that fewer words have is not worth a vector.
LONGEST_WORD = 30


class Spelling(NamedTuple):
    """Word i has the pieces `pieces[starts[i]:starts[i + 1]]`. Piece 0 stands for none."""

    pieces: np.ndarray
    starts: np.ndarray
    size: int


def spell(words: Sequence[str], own: int | None) -> Spelling:
    """Words past the first `own` are not in the training data, and take no part."""
    spelt = [_pieces(word) for word in words[:own]]
    counts = Counter(chain.from_iterable(spelt))
    shared = (piece for piece, count in counts.items() if count >= FEWEST_WORDS)
    index = {piece: i for i, piece in enumerate(shared, 1)}
    rows = [[index[piece] for piece in runs if piece in index] or [0] for runs in spelt]
    rows += [[]] * (len(words) - len(rows))
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return Spelling(np.fromiter(chain.from_iterable(rows), np.int32), starts, len(index) + 1)


def _pieces(word: str) -> list[str]:
    if not word.isalnum():  # A mark, or a stand-in such as <UNK>.
        return []
    marked = f"<{word[:LONGEST_WORD]}>"
    runs = (marked[i : i + size] for size in SIZES for i in range(len(marked) + 1 - size))
    return list(dict.fromkeys(runs))
