"""A session that turns ids into logits."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import tensorflow.compat.v1 as tf
from numpy.typing import ArrayLike

from textcnn_v1.config import Config
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.sessions import assign, batch_slices, build, new_graph, new_session


class Predictor:
    """Runs in batches, so memory does not follow the input. Threads may share one."""

    def __init__(
        self,
        session: tf.Session,
        input_x: tf.Tensor,
        layers: dict[str, tf.Tensor],
        feed: Mapping[Any, Any],
        sizes: tuple[int, int, int],
    ) -> None:
        """`feed` switches training off. `sizes` are L, V and K."""
        self.session, self.input_x, self.layers, self.feed = session, input_x, layers, dict(feed)
        self.sequence_length, self.vocab_size, self.num_classes = sizes
        self._closed = False

    def logits(self, ids: ArrayLike) -> np.ndarray:
        ids = self._checked(ids)
        logits = np.empty((len(ids), self.num_classes), np.float32)
        for rows in batch_slices(self, len(ids)):
            logits[rows] = self.run(self.layers["logits"], ids[rows])
        return logits

    def run(self, fetches: Any, ids: np.ndarray) -> Any:
        """Any tensors of the graph, for one batch."""
        if self._closed:
            raise TextCNNError("This model is closed. Load it again.")
        return self.session.run(fetches, {self.input_x: ids, **self.feed})

    def close(self) -> None:
        self._closed = True
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checked(self, values: ArrayLike) -> np.ndarray:
        wanted = f"Ids must be whole numbers in rows of {self.sequence_length}"
        try:
            ids = np.asarray(values)
        except ValueError:
            raise TextCNNError(f"{wanted}; these rows differ in length.") from None
        if ids.shape[:1] == (0,):
            return np.zeros((0, self.sequence_length), np.int32)
        if ids.shape[1:] != (self.sequence_length,) or ids.dtype.kind not in "iu":
            raise TextCNNError(f"{wanted}; these are {ids.dtype} in shape {ids.shape}.")
        if ids.min() < 0 or ids.max() >= self.vocab_size:
            raise TextCNNError(f"Ids must lie between 0 and {self.vocab_size - 1}.")
        return ids


class Rebuilt(Predictor):
    """Our own graph, holding the given weights."""

    def __init__(
        self, config: Config, weights: Mapping[str, np.ndarray], engine: str, threads: int = 0
    ) -> None:
        with new_graph().as_default() as graph:
            net = build(engine, config=config)
        graph.finalize()
        session = new_session(graph, threads)
        assign(session, net.variables, weights)
        feed = {net.dropout_keep_prob: 1.0}
        layers = {
            k: t
            for k, t in net.layers.items()
            if not k.startswith(("emb", "norm")) or engine == "literal"
        }
        super().__init__(session, net.input_x, layers, feed, config.sizes)
