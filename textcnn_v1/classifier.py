"""A trained model, ready for text."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from textcnn_v1 import metrics
from textcnn_v1.arrays import MAPPED_FROM
from textcnn_v1.bundle import Bundle
from textcnn_v1.config import check_engine
from textcnn_v1.data.arguments import as_examples, as_texts
from textcnn_v1.data.examples import Examples
from textcnn_v1.data.formats.labels import respelt
from textcnn_v1.data.splits import text_hashes
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError, check_tensorflow
from textcnn_v1.explanation import Explanation, TopPhrase, explain, top_phrases
from textcnn_v1.predict import Predictor

if TYPE_CHECKING:
    from textcnn_v1.graph.saved import SessionPredictor

log = logging.getLogger(__name__)

VALUES_PER_CHUNK = 500_000  # Ids and probabilities held at one time.


class Chunk(NamedTuple):
    """The results for some consecutive texts."""

    texts: list[str]
    probabilities: np.ndarray  # [N, K]


class Scored(NamedTuple):
    """A model's answers to labelled examples."""

    report: dict[str, Any]
    predicted: list[tuple[str, ...]]
    confidence: list[
        float
    ]  # With several labels: of the surest wrong yes or no, else the least sure.


def session_predictor(model: Bundle, threads: int = 0) -> SessionPredictor:
    """The model's saved graph, or the literal one if it has none."""
    check_tensorflow("The literal engine" if model.rebuilt else "A network other than ours")
    from textcnn_v1.graph.forms import unedited_literal
    from textcnn_v1.graph.saved import SessionPredictor

    graph = model.graph or unedited_literal(model.config)
    return SessionPredictor(graph, model.config, model.weights, threads)


class Classifier:
    """What `train` and `load` return. Threads may share one; `close` frees its memory."""

    def __init__(self, stored: Bundle, engine: str = "fast", threads: int = 0) -> None:
        check_engine(engine)
        self.stored, self.engine = stored, engine
        self.labels, self.multi_label = list(stored.labels), stored.config.multi_label
        self.chunk_size = max(
            1, VALUES_PER_CHUNK // (stored.config.sequence_length + len(self.labels))
        )
        self._predictor: Predictor | SessionPredictor | None = (
            Predictor(stored.config, stored.weights, threads)
            if stored.rebuilt and engine == "fast"
            else session_predictor(stored, threads)
        )
        # Maxima may skip a NaN, so finite logits do not prove finite weights.
        # Training has checked those that are mapped, and to read them here would defeat that.
        held = (w for w in stored.weights.values() if w.flags.writeable or w.nbytes < MAPPED_FROM)
        self._sound = all(np.isfinite(weight).all() for weight in held)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.stored.require_vocabulary()

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        """[N, L] ids."""
        ids, cut, unknown = self.vocabulary.encode(as_texts(texts))
        self.vocabulary.note(len(ids), cut.sum(), unknown.sum())
        return ids

    def logits(self, ids: ArrayLike) -> np.ndarray:
        """[N, K] scores before softmax or sigmoid."""
        return self._fetch("logits", self._checked(ids))

    def features(self, texts: Iterable[str]) -> np.ndarray:
        """[N, H], what the output layer sees."""
        return self._fetch("last", self.encode(texts))

    def _fetch(self, layer: str, ids: np.ndarray) -> np.ndarray:
        stored = self.stored
        if self._predictor is None:
            raise TextCNNError("This model is closed. Load it again.")
        if not len(ids):
            return self._fetch(layer, np.zeros((1, ids.shape[1]), np.int32))[:0]
        if ids.shape[1] != stored.config.sequence_length and self.engine == "literal":
            config = replace(stored.config, sequence_length=ids.shape[1])
            with session_predictor(replace(stored, config=config)) as resized:
                return resized.fetch(layer, ids)
        return self._predictor.fetch(layer, ids)

    def _checked(self, values: ArrayLike) -> np.ndarray:
        config = self.stored.config
        wanted = f"Ids must be whole numbers in rows of {config.sequence_length}"
        try:
            ids = np.asarray(values)
        except ValueError:
            raise TextCNNError(f"{wanted}; these rows differ in length.") from None
        if ids.shape[:1] == (0,):
            return np.zeros((0, config.sequence_length), np.int32)
        free = self.stored.any_length and ids.ndim == 2 and ids.shape[1] >= max(config.filter_sizes)
        if not (free or ids.shape[1:] == (config.sequence_length,)) or ids.dtype.kind not in "iu":
            raise TextCNNError(f"{wanted}; these are {ids.dtype} in shape {ids.shape}.")
        if np.minimum.reduce(ids, None) < 0 or np.maximum.reduce(ids, None) >= config.vocab_size:
            raise TextCNNError(f"Ids must lie between 0 and {config.vocab_size - 1}.")
        return ids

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
        return self.score(as_examples(texts, labels)).report

    def score(self, examples: Examples) -> Scored:
        if examples.multi_label and not self.multi_label:
            raise TextCNNError("The data is multi-label, but the model gives each text one label.")
        if not self.stored.named and examples.label_set().isdisjoint(self.labels):
            raise TextCNNError(
                f"The checkpoint does not name its {len(self.labels)} classes. Give the data's "
                "names in column order with `labels`; for Britz's, `labels` negative,positive."
            )
        names, threshold = np.array(respelt(self.labels), object), self.stored.threshold
        column, truth = {name: i for i, name in enumerate(names)}, iter(examples.labels)
        predicted: list[tuple[str, ...]] = []
        confidence: list[float] = []
        for _, chances in self.stream(examples.texts):
            if not self.multi_label:
                predicted += zip(names[chances.argmax(axis=1)], strict=True)
                confidence += chances.max(axis=1).tolist()
                continue
            for row, true in zip(chances, truth, strict=False):
                sure, wrong = np.where(given := row >= threshold, row, 1 - row), given.copy()
                wrong[[column[name] for name in true if name in column]] ^= True
                predicted.append(tuple(names[given]))
                confidence.append(float(sure[wrong].max() if wrong.any() else sure.min()))
        report = metrics.report(examples.labels, predicted, names.tolist(), self.multi_label)
        if unseen := list(report["unseen_labels"].items())[:10]:
            listed = ", ".join(f"{name!r} ({count:,})" for name, count in unseen)
            log.warning(f"The model never saw these labels, so they count as errors: {listed}.")
        report["in_training"] = None  # Only our own runs know.
        if self.stored.trained_on.size:
            hashes = text_hashes(examples.texts, self.vocabulary.tokenizer)
            report["in_training"] = seen = int(np.isin(hashes, self.stored.trained_on).sum())
            if seen:
                log.warning(f"{seen:,} of {len(hashes):,} texts were in training, which flatters.")
        return Scored(report, predicted, confidence)

    def explain(self, texts: Iterable[str], label: str | None = None) -> list[Explanation]:
        """The phrases for and against `label`, or each text's likeliest label."""
        return explain(self.stored, as_texts(texts), label)

    def top_phrases(
        self, texts: Iterable[str], label: str | None = None, top: int = 10
    ) -> dict[str, list[TopPhrase]]:
        """The phrases that most speak for `label`, or for each, in all these texts."""
        return top_phrases(self.stored, as_texts(texts), label, top)

    def export(self, out: str | PathLike[str], format: str) -> None:
        """Write a new folder, in the format "tf1", "savedmodel" or "onnx"."""
        check_tensorflow("export")
        from textcnn_v1.export import export

        export(self.stored, format, Path(out).expanduser())

    def stream(self, texts: Iterable[str], tally: np.ndarray | None = None) -> Iterator[Chunk]:
        """Results in input order, in constant memory. With a `tally`, the counts for
        `Vocabulary.note` are added to that, and the notes are left to the caller."""
        vocabulary = self.vocabulary
        counts = np.zeros(3, int) if tally is None else tally
        for chunk in map(list, batched(texts, self.chunk_size, strict=False)):
            ids, cut, unknown = vocabulary.encode(chunk)
            logits = self._fetch("logits", ids)
            if not (self._sound and np.isfinite(logits).all()):
                raise TextCNNError("The model has NaN or infinite values, so it gives no labels.")
            yield Chunk(chunk, metrics.probabilities(logits, self.multi_label))
            counts += len(chunk), cut.sum(), unknown.sum()
        if tally is None:
            vocabulary.note(*counts)

    def decide(self, probabilities: np.ndarray) -> list[Any]:
        if self.multi_label:
            chosen = probabilities >= self.stored.threshold
            return [[self.labels[i] for i in np.flatnonzero(row)] for row in chosen]
        return [self.labels[i] for i in probabilities.argmax(axis=1).tolist()]

    def close(self) -> None:
        if self._predictor:
            self._predictor.close()
        self._predictor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Classifier, (self.stored, self.engine)
