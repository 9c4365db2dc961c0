"""The network in NumPy, for weights that no longer change.

A word meets a filter row in the same way wherever it stands. So those products are made once, when
the word is first met, and a prediction is a gather, a sum and a maximum.

Letters are as in `model.py`, with W widths, R rows of all their filters, and N windows.
"""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from textcnn_v1.config import Network
from textcnn_v1.names import NAMES

MAX_TABLE_VALUES = 80_000_000  # Above this, products are made anew for each batch.
VALUES_PER_BATCH = 1_200_000  # Gathered at one time; about what stays in the processor's cache.
WORDS_AT_ONCE = 32  # Always the same neighbours, so that rounding does not depend on earlier texts.


class Predictor:
    """It holds no thread and no lock, so it may be shared and forked. 0 `threads` is every core."""

    def __init__(
        self, config: Network, weights: Mapping[str, np.ndarray], threads: int = 0
    ) -> None:
        self.config, self.weights, self.names = config, weights, NAMES[config.names]
        self.threads = threads or os.process_cpu_count() or 1
        # Widest first, and row by row: so row j of all that have one is a slice, added at once.
        self.widths = sorted(config.filter_sizes, reverse=True)
        rows = [(j, k) for j in range(self.widths[0]) for k in self.widths if j < k]
        self.counts = np.bincount([j for j, _ in rows]).tolist()
        self.order = np.array([self.widths.index(k) for k in config.filter_sizes])
        self.reach = np.array([j for j, _ in rows])[:, None]  # [R, 1]
        self.row = np.arange(len(rows))[:, None, None]  # [R, 1, 1]
        filters, biases = zip(*map(self._folded, self.widths), strict=True)
        self.kernel = np.hstack([filters[self.widths.index(k)][j] for j, k in rows])  # [E, RF]
        self.bias = np.concatenate([biases[i] for i in self.order])  # [H]
        self.table: np.ndarray | None = None  # [(V + 1) R, F]; memory is used as it is filled.
        if config.vocab_size * self.kernel.shape[1] <= MAX_TABLE_VALUES:
            self.table = self._new_table(config.vocab_size)
            self.known = np.zeros(config.vocab_size, bool)

    def fetch(self, layer: str, ids: np.ndarray) -> np.ndarray:
        """The output of a layer from the features on, for any number of texts."""
        if len(ids) == 1:
            return self._from_features(ids)[layer]
        self._learn(ids)  # Here, so that threads do not repeat each other's work.
        batches = list(self._batches(ids))
        first = self._from_features(ids[batches[0]])[layer]
        output = np.empty((len(ids), first.shape[1]), np.float32)
        output[batches.pop(0)] = first

        def fill(share: list[np.ndarray]) -> None:
            for rows in share:
                output[rows] = self._from_features(ids[rows])[layer]

        if len(batches) < 8 * self.threads:
            fill(batches)
        else:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(fill, (batches[i :: self.threads] for i in range(self.threads))))
        return output

    def _batches(self, ids: np.ndarray) -> Iterator[np.ndarray]:
        """Row numbers. Texts of like length share a batch."""
        lengths = np.where(ids.any(axis=1), ids.shape[1] - (ids[:, ::-1] > 0).argmax(axis=1), 0)
        order = np.argsort(-lengths, kind="stable")
        while order.size:
            size = max(1, VALUES_PER_BATCH // self.kernel.shape[1] // (lengths[order[0]] + 1))
            yield order[:size]
            order = order[size:]

    def layers(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """For one batch, the layers from pooling on. "last" feeds the output."""
        layers = self._from_features(ids)
        pools = np.split(layers["features"], len(self.widths), axis=1)
        return {
            f"pool-{k}": x for k, x in zip(self.config.filter_sizes, pools, strict=True)
        } | layers

    def _from_features(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        config, names, weights = self.config, self.names, self.weights
        peaks = np.maximum.reduce(self.convolutions(ids), 1)  # [W, B, F]
        # Bias and ReLU keep the order of their inputs, so they can follow the maximum.
        x = peaks.swapaxes(0, 1).take(self.order, 1).reshape(len(ids), -1)
        layers = {"features": np.maximum(np.add(x, self.bias, x), 0, out=x)}
        x = x if config.rescale_dropout else x * config.keep_prob
        if config.hidden_layer:
            layers["hidden"] = x = np.tanh(x @ weights[names.hidden] + weights[names.hidden_bias])
        layers["last"], layers["logits"] = x, x @ weights[names.output] + weights[names.output_bias]
        return layers

    def convolutions(self, ids: np.ndarray) -> np.ndarray:
        """The responses [W, N, B, F], in the order of `widths`.

        They end at the first window of nothing but trailing padding, since the rest are the same.
        """
        used = (ids[0] if len(ids) == 1 else ids.any(axis=0)).nonzero()[0]
        windows = min(int(used[-1]) + 2 if used.size else 1, ids.shape[1] - self.widths[-1] + 1)
        table, places = self._products(ids.T[: (size := windows + self.widths[0] - 1)])
        if len(places) < size:
            places = np.vstack([places, np.full((size - len(places), len(ids)), -1)], dtype=np.intp)
        rows = np.multiply(places, len(self.row), dtype=np.intp).take(
            self.reach + np.arange(windows), 0
        )
        rows += self.row
        products, done = table.take(rows, 0), self.counts[0]  # [R, N, B, F]
        for count in self.counts[1:]:
            np.add(first := products[:count], products[done : done + count], first)
            done += count
        return products[: self.counts[0]]

    def close(self) -> None:
        self.table = None

    def _products(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A table that has these words' products, and each word's place in it."""
        if (table := self.table) is not None:
            self._learn(ids)
            return table, ids
        distinct, words = np.unique(ids, return_inverse=True)
        table = self._new_table(len(distinct))
        np.matmul(self._embedded(distinct), self.kernel, table.reshape(len(distinct) + 1, -1)[:-1])
        return table, words

    def _learn(self, ids: np.ndarray) -> None:
        """Put these words' products in the table. A rival thread would write the same."""
        if self.table is None or np.count_nonzero(known := self.known.take(ids)) == ids.size:
            return
        by_word = self.table.reshape(len(self.known) + 1, -1)[:-1]
        for block in np.bincount(ids[~known].astype(int) // WORDS_AT_ONCE).nonzero()[0].tolist():
            words = slice(block * WORDS_AT_ONCE, (block + 1) * WORDS_AT_ONCE)
            by_word[words] = self._embedded(words) @ self.kernel
            self.known[words] = True

    def _new_table(self, words: int) -> np.ndarray:
        """Its last word stands past the end of a text, where no window may win."""
        table = np.empty(((words + 1) * len(self.row), self.config.num_filters), np.float32)
        table[-len(self.row) :] = -np.inf
        return table

    def _embedded(self, words: np.ndarray | slice) -> np.ndarray:
        rows = self.weights[self.names.embedding][words]
        if self.config.vector_mode == "multichannel":
            return rows + self.weights[self.names.static_embedding][words]
        return rows

    def _folded(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The filters [k, E, F] and bias [F], with batch norm's scale and shift in them."""
        filters = self.weights[self.names.filters.format(k=width)][:, :, 0]
        bias = self.weights[self.names.bias.format(k=width)]
        if not self.config.batch_norm:
            return filters, bias
        beta, mean, variance = (self.weights[name] for name in self.names.norm(width))
        scale = 1 / np.sqrt(variance + self.config.norm_epsilon)
        return filters * scale, bias + beta - mean * scale
