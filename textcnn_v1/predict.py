"""The network in NumPy, for weights that no longer change.

A word meets a filter row in the same way wherever it stands. So those products are made once, and
a prediction is a gather, a sum and a maximum. Letters are as in `model.py`, with N windows.
"""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from textcnn_v1.config import Network
from textcnn_v1.names import NAMES

MAX_TABLE_VALUES = 100_000_000  # Above this, products are made batch by batch.
WINDOWS_PER_BATCH = 2048  # About what stays in the processor's cache.

type Tables = dict[
    int, np.ndarray
]  # For each width, words times each row of its filters [k, V, F].


class Predictor:
    """Threads may share one. With 0 `threads`, a large input uses every core."""

    def __init__(
        self, config: Network, weights: Mapping[str, np.ndarray], threads: int = 0
    ) -> None:
        self.config, self.weights, self.names = config, weights, NAMES[config.names]
        self.threads = threads or os.process_cpu_count() or 1

    def fetch(self, layer: str, ids: np.ndarray) -> np.ndarray:
        """One layer's output for any number of texts."""
        batches = list(batches_of(ids))
        first = self.layers(ids[batches[0]], self._tables)[layer]
        output = np.empty((len(ids), first.shape[1]), np.float32)
        output[batches[0]] = first

        def fill(share: list[np.ndarray]) -> None:
            for rows in share:
                output[rows] = self.layers(ids[rows], self._tables)[layer]

        if batches[1:]:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(fill, (batches[i + 1 :: self.threads] for i in range(self.threads))))
        return output

    def layers(self, ids: np.ndarray, tables: Tables | None = None) -> dict[str, np.ndarray]:
        """For one batch, the layers from pooling on. "last" is what the output layer sees."""
        config, names, weights, layers = self.config, self.names, self.weights, {}
        for width, conv in self.convolutions(ids, tables):
            # Batch norm, bias and ReLU keep the order of their inputs, so they follow the maximum.
            x = conv.max(axis=0)  # [B, F]
            if config.batch_norm:
                beta, mean, variance = (weights[name] for name in names.norm(width))
                x = (x - mean) / np.sqrt(variance + config.norm_epsilon) + beta
            layers[f"pool-{width}"] = np.maximum(x + weights[names.bias.format(k=width)], 0)
        layers["features"] = x = np.concatenate(list(layers.values()), axis=1)  # [B, H]
        x = x if config.rescale_dropout else x * config.keep_prob
        if config.hidden_layer:
            layers["hidden"] = x = np.tanh(x @ weights[names.hidden] + weights[names.hidden_bias])
        logits = x @ weights[names.output] + weights[names.output_bias]  # [B, K]
        return layers | {"last": x, "logits": logits}

    def convolutions(
        self, ids: np.ndarray, tables: Tables | None = None
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each width's responses [N, B, F], up to the first window of only trailing padding."""
        longest = int(_lengths(ids).max())
        places = np.ascontiguousarray(ids.T[: longest + max(self.config.filter_sizes)], np.intp)
        if tables is None:
            words, places = np.unique(places, return_inverse=True)
            tables = self._products(words)
        for width, table in tables.items():
            count = min(longest + 1, ids.shape[1] - width + 1)
            conv = table[0].take(places[:count], axis=0)
            for row in range(1, width):
                conv += table[row].take(places[row : row + count], axis=0)
            yield width, conv

    def close(self) -> None:
        vars(self).pop("_tables", None)

    @cached_property
    def _tables(self) -> Tables | None:
        words = len(self.weights[self.names.embedding])
        values = words * self.config.num_filters * sum(self.config.filter_sizes)
        return self._products(np.arange(words)) if values <= MAX_TABLE_VALUES else None

    def _products(self, words: np.ndarray) -> Tables:
        names, weights = self.names, self.weights
        embedded = weights[names.embedding][words]  # [U, E]
        if self.config.vector_mode == "multichannel":
            embedded += weights[names.static_embedding][words]
        filters = {k: weights[names.filters.format(k=k)] for k in self.config.filter_sizes}
        return {k: embedded @ rows[:, :, 0] for k, rows in filters.items()}


def _lengths(ids: np.ndarray) -> np.ndarray:
    """Up to each text's last id that is not 0."""
    return np.where(ids.any(axis=1), ids.shape[1] - (ids[:, ::-1] > 0).argmax(axis=1), 0)


def batches_of(ids: np.ndarray) -> Iterator[np.ndarray]:
    """Row numbers. Texts of like length share a batch."""
    lengths = _lengths(ids)
    order = np.argsort(-lengths, kind="stable")
    while order.size:
        size = max(1, WINDOWS_PER_BATCH // (lengths[order[0]] + 1))
        yield order[:size]
        order = order[size:]
