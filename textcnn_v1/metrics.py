"""From logits to decisions and scores; and a run's record of them, its metrics.json."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

THRESHOLDS = (0.02, *(n / 20 for n in range(1, 20)))
MOST_CONFUSION_LABELS = 2000


def probabilities(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    if multi_label:
        return np.exp(-np.logaddexp(0, -logits))
    if logits.shape[1] == 1:  # A single sigmoid, which is the second of two classes.
        logits = np.pad(logits, [(0, 0), (1, 0)])
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def count_at_thresholds(chances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each threshold: labels rightly given, labels given or wanted, texts wholly right."""
    wanted = chances[truth]
    lowest, highest = (
        chances.min(1, where=truth, initial=2),
        chances.max(1, where=~truth, initial=0),
    )
    counts = ((wanted >= t, chances >= t, (lowest >= t) & (highest < t)) for t in THRESHOLDS)
    return np.array([list(map(np.count_nonzero, row)) for row in counts]) + [0, wanted.size, 0]


def best_threshold(counts: np.ndarray) -> tuple[float, float, int]:
    """The one with the highest micro F1, nearest a half on a tie; that F1; and its right texts."""
    rows = zip(THRESHOLDS, counts.tolist(), strict=True)
    scored = [(t, 2 * hits / max(both, 1), right) for t, (hits, both, right) in rows]
    return max(scored, key=lambda row: (row[1], -abs(row[0] - 0.5)))


def report(
    truth: Sequence[tuple[str, ...]],
    predicted: Sequence[tuple[str, ...]],
    labels: Sequence[str],
    multi_label: bool,
) -> dict[str, Any]:
    """Scores for every label of the model, then for those it never saw, which are all errors."""
    from sklearn import metrics
    from sklearn.preprocessing import MultiLabelBinarizer

    counts = Counter(name for names in truth for name in names)
    unseen = sorted(counts.keys() - set(labels))
    names = [*labels, *unseen]
    binarizer = MultiLabelBinarizer(classes=names, sparse_output=True)
    pair = binarizer.fit_transform(truth), binarizer.transform(predicted)
    scores = metrics.precision_recall_fscore_support(*pair, average=None, zero_division=0)
    # A label that is neither in the data nor predicted has no F1, so the macro mean omits it.
    present = np.flatnonzero((pair[0] + pair[1]).sum(axis=0))
    confusion = None
    if multi_label:
        confusion = metrics.multilabel_confusion_matrix(*pair).tolist()
    elif len(names) <= MOST_CONFUSION_LABELS:
        confusion = (pair[0].T @ pair[1]).toarray().tolist()
    return {
        "examples": len(truth),
        "accuracy": float(metrics.accuracy_score(*pair)),
        "macro_f1": float(scores[2][present].mean()) if present.size else 0.0,
        "micro_f1": float(metrics.f1_score(*pair, average="micro", zero_division=0)),
        "labels": names,
        "per_class": {
            name: {"precision": float(p), "recall": float(r), "f1": float(f), "support": int(n)}
            for name, p, r, f, n in zip(names, *scores, strict=True)
        },
        "confusion_matrix": confusion,
        "unseen_labels": {name: counts[name] for name in unseen},
    }


@dataclass(frozen=True)
class Evaluation:
    step: int
    train_loss: float  # Of the batches since the evaluation before, with dropout on.
    train_accuracy: float
    dev_loss: float
    dev_accuracy: float  # In multi-label data, the share of texts with every label right.
    dev_score: float  # What picks the best step: accuracy, or micro F1 in multi-label data.
    threshold: float  # The probability from which a label counts, in multi-label data.


@dataclass
class History:
    step: int  # Of the newest checkpoint.
    seconds: float
    evaluations: list[Evaluation]
    other_saves: list[int] = field(default_factory=list)  # Steps saved with no evaluation.
    refitted: bool = False  # Since the last evaluation, the dev part has trained too.

    @property
    def best(self) -> Evaluation | None:
        """The highest dev score; the later one on a tie."""
        return max(self.evaluations, key=lambda e: (e.dev_score, e.step), default=None)

    @property
    def best_step(self) -> int:
        """The step whose weights are the model."""
        return self.best.step if self.best and not self.refitted else self.step

    def at(self, step: int) -> Evaluation | None:
        return next((e for e in reversed(self.evaluations) if e.step == step), None)
