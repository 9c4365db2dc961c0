"""The model as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from textcnn_v1.bundle import numbered
from textcnn_v1.classifier import Classifier
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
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
    ) -> None:
        arguments = locals()
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def fit(self, X: Iterable[str], y: Any) -> TextCNNClassifier:
        settings = self.get_params()
        engine = settings.pop("engine")
        check_classification_targets(y)
        # The model learns column numbers, so that labels keep their type and their order.
        if type_of_target(y) == "multilabel-indicator":
            matrix = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
            self.classes_ = np.arange(matrix.shape[1])
            columns: Any = [np.flatnonzero(row) for row in matrix]
            settings["multi_label"] = True
        else:
            self.classes_, columns = np.unique(column_or_1d(y), return_inverse=True)
        dataset = Dataset(as_examples(X, columns), label_names=numbered(len(self.classes_)))
        self.model_ = Classifier(
            train_run(dataset, settings, RunOptions(engine=engine)).model, engine
        )
        return self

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
