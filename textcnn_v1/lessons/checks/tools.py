"""What the checks share: made-up inputs, and comparisons that say what is wrong."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from numpy.lib.stride_tricks import sliding_window_view


class Wrong(Exception):
    """What is wrong with a student's work."""


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def near(found: Any, wanted: Any) -> bool:
    return np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, 1e-4, 1e-5)


def require_same(
    what: str, found: Any, wanted: Any, slips: Mapping[str, Any] | None = None
) -> None:
    """`slips` are the results of common mistakes, by what to say of each."""
    require(found is not None, f"nothing was returned for {what}.")
    require(not tf.is_tensor(found), f"{what} should be a value, not a tensor.")
    if near(found, wanted):
        return
    for hint, result in (slips or {}).items():
        require(not near(found, result), hint)
    ours, theirs = np.asarray(wanted), np.asarray(found)
    shapes = f"{list(ours.shape)}, not {list(theirs.shape)}"
    require(ours.shape == theirs.shape, f"{what} should have the shape {shapes}.")
    worst = np.unravel_index(np.abs(ours - theirs).argmax(), ours.shape)
    place = f" at {list(map(int, worst))}" if worst else ""
    raise Wrong(f"{what}{place} should be {ours[worst]:.6g}, not {theirs[worst]:.6g}.")


def require_tensor(result: Any) -> tf.Tensor:
    require(tf.is_tensor(result), f"return a tensor, not {result!r:.40}.")
    return result


def forbid_op(part: str, otherwise: str) -> None:
    require(all(part not in op.type for op in tf.get_default_graph().get_operations()), otherwise)


def numbers(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def convolution(embedded: np.ndarray, filters: np.ndarray) -> np.ndarray:
    return np.einsum("bpek,kef->bpf", sliding_window_view(embedded, len(filters), 1), filters)


@contextmanager
def in_a_session() -> Iterator[None]:
    with tf.Graph().as_default(), tf.Session():
        tf.set_random_seed(0)
        yield
