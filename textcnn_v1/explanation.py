"""Why a model chose a label: max-pooling makes each filter point at one phrase."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

import numpy as np

from textcnn_v1 import metrics
from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import Bundle
from textcnn_v1.data.offsets import Span, offsets
from textcnn_v1.errors import TextCNNError
from textcnn_v1.names import NAMES
from textcnn_v1.predict import Predictor


@dataclass(frozen=True)
class Phrase:
    text: str  # As it was typed. Empty for windows of nothing but padding.
    start: int  # Its first token, in `Explanation.tokens`.
    end: int
    contribution: float  # To the label's logit.
    offsets: Span  # Of its characters, in `Explanation.text`.


@dataclass(frozen=True)
class TopPhrase:
    text: str  # As it was first typed.
    texts: int  # In how many it was chosen by some filter.
    contribution: float  # Its mean in those.


@dataclass(frozen=True)
class Explanation:
    text: str
    label: str
    probability: float
    logit: float
    bias: float  # The logit less all contributions. If `exact`, the output layer's bias.
    exact: bool  # False with a hidden layer, whose slope at this text stands in for it.
    tokens: list[str]
    offsets: list[Span]  # Of each token's characters, in `text`.
    unread: Span | None  # The part of `text` that was cut off.
    token_scores: list[float]  # Each phrase's contribution, shared evenly among its tokens.
    phrases: list[Phrase]  # From most for the label to most against it.

    CAVEAT: ClassVar[str] = (
        "This model has a hidden layer, so the figures are approximate: each feature times the "
        "logit's slope at this text. What they leave over is counted with the bias."
    )

    def stretches(self) -> list[tuple[str, float | None]]:
        """The whole text, in stretches of one strength: from -1 to 1, or None where unread."""
        scores = np.zeros(len(self.text))
        for (start, end), score in zip(self.offsets, self.token_scores, strict=True):
            scores[start:end] += score
        strengths = (scores / (np.abs(scores).max(initial=0) or 1)).astype(object)
        strengths[slice(*self.unread or (0, 0))] = None
        runs = groupby(zip(self.text, strengths, strict=True), itemgetter(1))
        return [("".join(map(itemgetter(0), run)), strength) for strength, run in runs]

    def account(self, top: int) -> list[tuple[str, float]]:
        """The strongest phrases on each side, the others as one, and the bias: the whole logit."""
        shown = [p for p in self.phrases[:top] if p.contribution > 0]
        shown += [p for p in self.phrases[-top:] if p.contribution < 0]
        lines = [(p.text or "(padding)", p.contribution) for p in shown]
        if others := [p.contribution for p in self.phrases if p not in shown]:
            lines.append((f"({len(others)} more phrases)", sum(others)))
        return [*lines, ("(bias)", self.bias)]


def explain(stored: Bundle, texts: Sequence[str], label: str | None) -> list[Explanation]:
    return [
        _explain_one(stored, text, layers, columns[0])
        for text, layers, columns in _analysed(stored, texts, label)
    ]


def top_phrases(
    stored: Bundle, texts: Iterable[str], label: str | None, top: int
) -> dict[str, list[TopPhrase]]:
    """For each label, the phrases that most speak for it in the texts that get it.

    They are ranked by their summed contributions over the root of their number: a plain sum would
    favour "the", and a mean whatever was seen once.
    """
    found: dict[str, dict[tuple[str, ...], tuple[str, list[float]]]] = defaultdict(dict)
    for text, layers, columns in _analysed(stored, texts, label):
        for one in (_explain_one(stored, text, layers, column) for column in columns):
            shares: dict[tuple[str, ...], float] = defaultdict(float)
            for phrase in (phrase for phrase in one.phrases if phrase.text):
                shares[key := tuple(one.tokens[phrase.start : phrase.end])] += phrase.contribution
                found[one.label].setdefault(key, (phrase.text, []))
            for key, share in shares.items():
                found[one.label][key][1].append(share)

    def best(name: str) -> list[TopPhrase]:
        each = (
            TopPhrase(t, len(x), sum(x) / len(x)) for t, x in found[name].values() if sum(x) > 0
        )
        return nlargest(top, each, lambda phrase: phrase.contribution * phrase.texts**0.5)

    return {name: best(name) for name in stored.labels if label in (None, name)}


def _analysed(
    stored: Bundle, texts: Iterable[str], label: str | None
) -> Iterator[tuple[str, Arrays, list[int]]]:
    """Each text with its layers, and the columns of `label`, or else of its likeliest label and
    of any others that it gets."""
    stored.require_rebuilt("explain")
    if label is not None and label not in stored.labels:
        raise TextCNNError(f"The model has no label {label!r}.")
    vocabulary, tally = stored.require_vocabulary(), np.zeros(3, int)
    predictor, several = Predictor(stored.config, stored.weights), stored.config.multi_label
    for text in texts:
        row, cut, unknown = vocabulary.encode([text])
        tally += 1, cut[0], unknown[0]
        layers = {name: values[0] for name, values in predictor.layers(row).items()}
        layers["starts"] = predictor.convolutions(row).argmax(1)[predictor.order, 0]  # Of maxima.
        layers["chances"] = chances = metrics.probabilities(layers["logits"][None], several)[0]
        given = np.flatnonzero(several & (chances >= stored.threshold)).tolist()
        likeliest = list(dict.fromkeys([int(layers["logits"].argmax()), *given]))
        yield text, layers, likeliest if label is None else [stored.labels.index(label)]
    vocabulary.note(*tally)


def _explain_one(stored: Bundle, text: str, layers: Arrays, column: int) -> Explanation:
    config, logits = stored.config, layers["logits"]
    shares = layers["features"] * _slopes(stored, layers, column)  # [H]

    vocabulary = stored.require_vocabulary()
    positions, (places, unread) = vocabulary.tokens(text), offsets(vocabulary, text)
    tokens = [token for token in positions if token]
    before = np.cumsum([0, *map(bool, positions)]).tolist()  # Tokens before each position.
    spans: dict[tuple[int, int], float] = defaultdict(float)
    by_width = shares.reshape(-1, config.num_filters)
    for width, starts, own in zip(config.filter_sizes, layers["starts"], by_width, strict=True):
        for first, share in zip(starts.tolist(), own.tolist(), strict=True):
            start, end = before[first], before[first + width]
            spans[(start, end) if start < end else (0, 0)] += share

    scores, phrases = np.zeros(len(tokens)), []
    for (start, end), share in spans.items():
        scores[start:end] += share / max(end - start, 1)
        typed = (places[start][0], places[end - 1][1]) if end else (0, 0)
        phrases += [Phrase(text[slice(*typed)], start, end, share, typed)] if share else []
    bias = float(stored.weights[NAMES[config.names].output_bias][column])
    return Explanation(
        text=text,
        label=stored.labels[column],
        probability=float(layers["chances"][column]),
        logit=float(logits[column]),
        bias=float(logits[column] - shares.sum()) if config.hidden_layer else bias,
        exact=not config.hidden_layer,
        tokens=tokens,
        offsets=places,
        unread=unread,
        token_scores=scores.tolist(),
        phrases=sorted(phrases, key=lambda phrase: -phrase.contribution),
    )


def _slopes(stored: Bundle, layers: Arrays, column: int) -> np.ndarray:
    """How much the logit rises with each feature [H]."""
    config, names = stored.config, NAMES[stored.config.names]
    slopes = stored.weights[names.output][:, column].astype(float)
    if config.hidden_layer:
        slopes = stored.weights[names.hidden] @ (slopes * (1 - layers["hidden"] ** 2))
    return slopes if config.rescale_dropout else slopes * config.keep_prob
