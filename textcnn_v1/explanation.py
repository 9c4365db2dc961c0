"""Why a model chose a label: max-pooling makes each filter point at one phrase."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from textcnn_v1 import metrics
from textcnn_v1.bundle import Bundle
from textcnn_v1.errors import TextCNNError
from textcnn_v1.names import NAMES
from textcnn_v1.predict import Predictor


@dataclass(frozen=True)
class Phrase:
    text: str  # Empty for windows of nothing but padding.
    start: int  # Its first token, in `Explanation.tokens`.
    end: int
    contribution: float  # To the label's logit.


@dataclass(frozen=True)
class Explanation:
    text: str
    label: str
    probability: float
    logit: float
    bias: float  # The logit less all contributions. If `exact`, the output layer's bias.
    exact: bool  # False with a hidden layer, whose slope at this text stands in for it.
    tokens: list[str]
    token_scores: list[float]  # Each phrase's contribution, shared evenly among its tokens.
    phrases: list[Phrase]  # From most for the label to most against it.

    CAVEAT: ClassVar[str] = (
        "This model has a hidden layer, so the figures are approximate: each feature times the "
        "logit's slope at this text. What they leave over is counted with the bias."
    )

    def strengths(self) -> list[float]:
        """`token_scores`, scaled to lie between -1 and 1."""
        largest = max(map(abs, self.token_scores), default=0) or 1
        return [score / largest for score in self.token_scores]

    def account(self, top: int) -> list[tuple[str, float]]:
        """The strongest phrases on each side, the others as one, and the bias: the whole logit."""
        shown = [p for p in self.phrases[:top] if p.contribution > 0]
        shown += [p for p in self.phrases[-top:] if p.contribution < 0]
        lines = [(p.text or "(padding)", p.contribution) for p in shown]
        if others := [p.contribution for p in self.phrases if p not in shown]:
            lines.append((f"({len(others)} more phrases)", sum(others)))
        return [*lines, ("(bias)", self.bias)]


def explain(stored: Bundle, texts: Sequence[str], label: str | None) -> list[Explanation]:
    stored.require_rebuilt("explain")
    if label is not None and label not in stored.labels:
        raise TextCNNError(f"The model has no label {label!r}.")
    ids, cut, unknown = (vocabulary := stored.require_vocabulary()).encode(texts)
    vocabulary.note(len(ids), cut.sum(), unknown.sum())
    predictor, explanations = Predictor(stored.config, stored.weights), []
    for text, row in zip(texts, ids[:, None], strict=True):
        layers = {name: values[0] for name, values in predictor.layers(row).items()}
        layers["starts"] = predictor.convolutions(row).argmax(1)[predictor.order, 0]  # Of maxima.
        explanations.append(_explain_one(stored, text, layers, label))
    return explanations


def _explain_one(
    stored: Bundle, text: str, layers: Mapping[str, np.ndarray], label: str | None
) -> Explanation:
    config, logits = stored.config, layers["logits"]
    column = int(logits.argmax()) if label is None else stored.labels.index(label)
    shares = layers["features"] * _slopes(stored, layers, column)  # [H]

    positions = stored.require_vocabulary().tokens(text)
    tokens = [token for token in positions if token]
    before = np.cumsum([0, *map(bool, positions)]).tolist()  # Tokens before each position.
    spans: dict[tuple[int, int], float] = defaultdict(float)
    by_width = shares.reshape(-1, config.num_filters)
    for width, starts, own in zip(config.filter_sizes, layers["starts"], by_width, strict=True):
        for first, share in zip(starts.tolist(), own.tolist(), strict=True):
            start, end = before[first], before[first + width]
            spans[(start, end) if start < end else (0, 0)] += share

    scores = np.zeros(len(tokens))
    for (start, end), share in spans.items():
        scores[start:end] += share / max(end - start, 1)
    phrases = [Phrase(" ".join(tokens[a:b]), a, b, x) for (a, b), x in spans.items() if x]
    bias = float(stored.weights[NAMES[config.names].output_bias][column])
    return Explanation(
        text=text,
        label=stored.labels[column],
        probability=float(metrics.probabilities(logits[None], config.multi_label)[0, column]),
        logit=float(logits[column]),
        bias=float(logits[column] - shares.sum()) if config.hidden_layer else bias,
        exact=not config.hidden_layer,
        tokens=tokens,
        token_scores=scores.tolist(),
        phrases=sorted(phrases, key=lambda phrase: -phrase.contribution),
    )


def _slopes(stored: Bundle, layers: Mapping[str, np.ndarray], column: int) -> np.ndarray:
    """How much the logit rises with each feature [H]."""
    config, names = stored.config, NAMES[stored.config.names]
    slopes = stored.weights[names.output][:, column].astype(float)
    if config.hidden_layer:
        slopes = stored.weights[names.hidden] @ (slopes * (1 - layers["hidden"] ** 2))
    return slopes if config.rescale_dropout else slopes * config.keep_prob
