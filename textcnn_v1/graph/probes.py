"""Made-up inputs, and the measure by which two graphs' answers to them are equal."""

import math
from collections.abc import Mapping

import numpy as np

from textcnn_v1.graph.sessions import IDS_PER_BATCH

TOLERANCE = 1e-5


def probe_ids(length: int, vocab_size: int) -> np.ndarray:
    """Rows from full to empty, padded at either end, with the special ids 0 and 1 inside."""
    count = min(max(IDS_PER_BATCH // 4 // length, 6), 24)
    ids = np.random.default_rng(0).integers(vocab_size, size=(count, length), dtype=np.int32)
    ids[1, ::3], ids[1, 1::3] = 0, min(1, vocab_size - 1)
    for row, size in enumerate(np.linspace(length - 1, 0, count - 2, dtype=int), 2):
        ids[row, size:] = 0
    ids[2] = np.roll(ids[-2], length // 2)[::-1]
    return ids


def difference(a: np.ndarray, b: np.ndarray) -> float:
    """The largest gap; relative to the largest value, where that is above 1.

    Axes of size 1 do not count. Other differences of shape, or NaN on one side, give infinity.
    """
    a, b = np.atleast_1d(np.squeeze(a)), np.atleast_1d(np.squeeze(b))
    if a.shape != b.shape:
        return math.inf
    unequal = (a != b) & ~(np.isnan(a) & np.isnan(b))
    if not unequal.any():
        return 0.0
    gap = float(np.abs(a[unequal] - b[unequal]).max())
    if not math.isfinite(gap):
        return math.inf
    return gap / max(1.0, float(np.abs(a[np.isfinite(a)]).max()))


def layer_differences(a: Mapping[str, np.ndarray], b: Mapping[str, np.ndarray]) -> dict[str, float]:
    """For the layers that both have, in `a`'s order."""
    return {layer: difference(a[layer], b[layer]) for layer in a if layer in b}
