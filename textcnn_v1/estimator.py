"""The model as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from itertools import count
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from textcnn_v1.bundle import numbered
from textcnn_v1.classifier import Classifier
from textcnn_v1.config import preset_config
from textcnn_v1.data import splits
from textcnn_v1.data.arguments import as_texts
from textcnn_v1.data.examples import Dataset, Examples
from textcnn_v1.errors import TextCNNError
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.runs.training import RunOptions, train_run


class TextCNNClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw texts. A setting left at None is the preset's. `model_` is the fitted model.

    `y` is one label for each text, or a matrix of 0 and 1 for multi-label data.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        epochs: int | None = None,
        steps: int | None = None,
        seed: int | None = None,
        vectors: str | None = None,
        vector_mode: str | None = None,
        embedding_size: int | None = None,
        filter_sizes: Sequence[int] | None = None,
        num_filters: int | None = None,
        sequence_length: int | None = None,
        batch_norm: bool | None = None,
        keep_prob: float | None = None,
        word_dropout: float | None = None,
        l2: float | None = None,
        learning_rate: float | None = None,
        batch_size: int | None = None,
        dev_fraction: float | None = None,
        patience: int | None = None,
        engine: str = "fast",
        random_state: int | np.random.RandomState | None = None,
        class_weight: Any = None,
    ) -> None:
        arguments = locals()
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> TextCNNClassifier:
        """If it fails, the estimator is as it was."""
        settings = self.get_params()
        engine, state, class_weight = map(settings.pop, ("engine", "random_state", "class_weight"))
        if state is not None:
            if settings["seed"] is not None:
                raise TextCNNError("Give `seed` or `random_state`, not both.")
            drawn = (
                state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
            )
            settings["seed"] = int(drawn) % 2**31
        check_classification_targets(y)
        # The model learns column numbers, so that labels keep their type and their order.
        if type_of_target(y) == "multilabel-indicator":
            y = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
            # scikit-learn's scorers would take the classes 0 and 1 for one binary label.
            classes = np.arange(y.shape[1]) if y.shape[1] > 2 else np.array([[0, 1], [0, 1]])
            labels = [tuple(sorted(map(str, np.flatnonzero(row)))) for row in y]
            settings["multi_label"] = True
        else:
            classes, columns = np.unique(y := column_or_1d(y), return_inverse=True)
            labels = [(str(column),) for column in columns]
        texts = as_texts(X)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        if not len(texts) == len(y) == weights.size or weights.ndim != 1:
            raise TextCNNError("X, y and sample_weight must have one entry for each text.")
        if class_weight is not None:
            weights = weights * compute_sample_weight(class_weight, y)
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise TextCNNError("Weights must be numbers, 0 or more, and not all 0.")
        examples = Examples(texts, labels).take(np.flatnonzero(weights))
        dataset, hooks = Dataset(examples, label_names=numbered(len(classes))), []
        if np.ptp(weights := weights[weights > 0]):
            config = preset_config(**settings)
            dev = np.array(splits.dev_rows(examples, config, splits.repeats(dataset, config)))
            train = splits.train_rows(len(examples), config, dev.tolist())
            parts = examples.take(train), examples.take(dev[_drawn(weights[dev], 0.5)])
            dataset = Dataset(*parts, label_names=dataset.label_names)
            hooks.append(_Weighted(weights[train]))
        model = train_run(dataset, settings, RunOptions(engine=engine, hooks=hooks)).model
        self.model_, self.classes_ = Classifier(model, engine), classes
        return self

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """The logits, or with two classes their difference. A multi-label threshold is at 0."""
        logits = self._logits(X)
        if self.model_.multi_label:
            return logits - np.log(
                self.model_.stored.threshold / (1 - self.model_.stored.threshold)
            )
        return logits[:, 1] - logits[:, 0] if len(self.classes_) == 2 else logits

    def predict_log_proba(self, X: Iterable[str]) -> np.ndarray:
        logits = self._logits(X)
        if self.model_.multi_label:
            return -np.logaddexp(0, -logits)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def _logits(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.logits(self.model_.encode(X))

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        chances = self.predict_proba(X)
        if self.model_.multi_label:
            return (chances >= self.model_.stored.threshold).astype(int)
        return self.classes_[chances.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags


class _Weighted(Hook):
    """Each epoch sees a text as often as its weight says, which is a weighted loss on average."""

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights

    def begin(self, run: Run) -> None:
        random = np.random.default_rng(run.data.config.seed)
        orders = (random.permutation(_drawn(self.weights, random.random())) for _ in count())
        run.batches = run.data.batches(0, orders)


def _drawn(weights: np.ndarray, offset: float) -> np.ndarray:
    """As many rows as there are, each in proportion to its weight: systematic resampling."""
    points = (np.arange(len(weights)) + offset) * weights.mean()
    return np.searchsorted(weights.cumsum()[:-1], points, side="right")
