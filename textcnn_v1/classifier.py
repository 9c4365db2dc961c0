"""A trained model, ready for text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from textcnn_v1 import metrics
from textcnn_v1.data.arguments import as_examples, as_texts
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.explanation import Explanation, explain
from textcnn_v1.export import export
from textcnn_v1.graph.imported import Imported
from textcnn_v1.graph.predictor import Predictor, Rebuilt
from textcnn_v1.storage.stored import StoredModel

VALUES_PER_CHUNK = 500_000  # Ids and probabilities held at one time.


class Chunk(NamedTuple):
    """The results for some consecutive texts."""

    texts: list[str]
    probabilities: np.ndarray  # [N, K]
    cut: np.ndarray  # [N]
    unknown: np.ndarray  # [N]


def open_predictor(stored: StoredModel, engine: str, threads: int = 0) -> Predictor:
    if stored.rebuilt or stored.graph is None:
        return Rebuilt(stored.config, stored.weights, engine, threads)
    return Imported(stored.graph, stored.config.sizes, threads)


class Classifier:
    """What `train` and `load` return. Threads may share one; `close` frees its session."""

    def __init__(self, stored: StoredModel, engine: str = "fast", threads: int = 0) -> None:
        self.stored, self.engine = stored, engine
        self.labels = list(stored.labels)
        self.multi_label = stored.config.multi_label
        self.predictor = open_predictor(stored, engine, threads)
        # Maxima may skip a NaN, so finite logits do not prove finite weights.
        weights = stored.graph.weights if stored.graph else stored.weights
        self._sound = all(np.isfinite(v).all() for n, v in weights.items() if "/Ada" not in n)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.stored.require_vocabulary()

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        """[N, L] ids."""
        return self.vocabulary.encode(as_texts(texts)).ids

    def logits(self, ids: ArrayLike) -> np.ndarray:
        """[N, K] scores before softmax or sigmoid."""
        stored = self.stored
        shape = np.shape(ids) if stored.any_length else ()
        if len(shape) == 2 and shape[1] != stored.config.sequence_length:
            resized = replace(stored, config=stored.config.changed(sequence_length=shape[1]))
            with open_predictor(resized, self.engine) as predictor:
                return predictor.logits(ids)
        return self.predictor.logits(ids)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """[N, K] probabilities, in the order of `labels`."""
        chunks = [chunk.probabilities for chunk in self.stream(as_texts(texts))]
        return np.concatenate([np.zeros((0, len(self.labels)), np.float32), *chunks])

    def predict(self, texts: Iterable[str]) -> list[Any]:
        """A label for each text, or a list of labels if the model is multi-label."""
        chunks = self.stream(as_texts(texts))
        return [label for chunk in chunks for label in self.decide(chunk.probabilities)]

    def evaluate(self, texts: Iterable[str], labels: Iterable[Any]) -> dict[str, Any]:
        """What `textcnn-v1 eval --json` prints."""
        examples = as_examples(texts, labels)
        if examples.multi_label and not self.multi_label:
            raise TextCNNError("The data is multi-label, but the model gives each text one label.")
        if not self.stored.named and examples.label_set().isdisjoint(self.labels):
            raise TextCNNError(
                f"The checkpoint does not name its {len(self.labels)} classes. Give the data's "
                "names in column order with --labels; for Britz's, --labels negative,positive."
            )
        predicted = [tuple(p) if self.multi_label else (p,) for p in self.predict(examples.texts)]
        return metrics.report(examples.labels, predicted, self.labels, self.multi_label)

    def explain(self, texts: Iterable[str], label: str | None = None) -> list[Explanation]:
        """The phrases for and against `label`, or each text's likeliest label."""
        return explain(self.stored, as_texts(texts), label)

    def export(self, out: str | PathLike[str], format: str) -> None:
        """Write a new folder, in the format "tf1" or "savedmodel"."""
        export(self.stored, format, Path(out).expanduser())

    def stream(self, texts: Iterable[str]) -> Iterator[Chunk]:
        """Results in input order, in constant memory."""
        vocabulary = self.vocabulary
        size = max(1, VALUES_PER_CHUNK // (vocabulary.length + len(self.labels)))
        for chunk in map(list, batched(texts, size, strict=False)):
            ids, cut, unknown = vocabulary.encode(chunk)
            logits = self.logits(ids)
            if not (self._sound and np.isfinite(logits).all()):
                raise TextCNNError("The model has NaN or infinite values, so it gives no labels.")
            yield Chunk(chunk, metrics.probabilities(logits, self.multi_label), cut, unknown)

    def decide(self, probabilities: np.ndarray) -> list[Any]:
        if self.multi_label:
            chosen = probabilities >= self.stored.threshold
            return [[self.labels[i] for i in np.flatnonzero(row)] for row in chosen]
        return [self.labels[i] for i in probabilities.argmax(axis=1).tolist()]

    def close(self) -> None:
        self.predictor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Classifier, (self.stored, self.engine)
