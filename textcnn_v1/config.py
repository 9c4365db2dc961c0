"""Every setting of a model and its training, and the presets that name sets of them."""

import math
import os
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from textcnn_v1.errors import TextCNNError

# How a variable starts: "uniform", "normal", "truncated", "constant" or "glorot", and its scale.
type Start = tuple[str, float]
GLOROT: Start = ("glorot", 1.0)
ZEROS: Start = ("constant", 0.0)

ENGINES = ("fast", "literal")
CHOICES = {
    "names": ("britz", "brightmart"),
    "vector_mode": ("tuned", "frozen", "multichannel"),
    "l2_on": ("output", "all"),
    "optimizer": ("adam", "adadelta", "adam+adagrad"),
    "pipeline": ("britz", "brightmart", "kim", "unicode"),
}
_COUNTS = (
    "sequence_length vocab_size num_classes embedding_size num_filters batch_size epochs steps "
    "patience evaluate_every"
).split()
# What goes in and comes out, which is all that we know of a foreign network.
INTERFACE = "sequence_length vocab_size num_classes multi_label".split()
# The settings that decide what a trained model computes.
NETWORK = INTERFACE + "embedding_size filter_sizes num_filters batch_norm hidden_layer".split()
_FRACTIONS = ("word_dropout", "dev_fraction", "average_decay", "norm_decay")
_AMOUNTS = (
    "l2 rare_dropout learning_rate embedding_rate embedding_decay clip_norm max_norm norm_epsilon "
    "vector_length"
).split()


@dataclass(frozen=True)
class Config:
    """The defaults are Britz's; `PRESETS` says where the others differ."""

    preset: str = "britz"

    # Sizes that come from the data.
    sequence_length: int | None = None  # L
    margin: int = 0  # Of L, the pads before each text.
    vocab_size: int | None = None  # V
    own_words: int | None = None  # Of V, those before the ones that only a vector file has.
    num_classes: int | None = None  # K
    multi_label: bool = False

    # The network.
    embedding_size: int = 128  # E
    filter_sizes: tuple[int, ...] = (3, 4, 5)  # each k
    num_filters: int = 128  # F
    batch_norm: bool = False
    norm_decay: float = 0.999
    norm_epsilon: float = 1e-3
    hidden_layer: bool = False
    names: str = "britz"  # Whose variable names checkpoints use.

    # Initial values.
    embedding_start: Start = ("uniform", 1.0)
    filter_start: Start = ("truncated", 0.1)
    bias_start: Start = ("constant", 0.1)
    output_start: Start = GLOROT
    output_bias_start: Start = ("constant", 0.1)
    zero_padding: bool = False  # Hold the padding's embedding at zero.
    vectors: str | None = None
    vector_mode: str = "tuned"
    vector_length: float | None = None  # If given, each vector is scaled to it.

    # Regularisation.
    keep_prob: float = 0.5
    rescale_dropout: bool = True
    word_dropout: float = 0.0  # The share of training words replaced by the unknown word.
    rare_dropout: float = 0.0  # At c, a word seen n times is also replaced c times in c + n.
    share_spelling: bool = False  # Words learn from those with the same runs of letters.
    embedding_decay: float = 0.0  # At d, an epoch keeps exp(-d * learning_rate) of its rows.
    l2: float = 0.0
    l2_on: str = "output"
    max_norm: float | None = None  # Cap on each column of the output matrix.
    average_decay: float = 0.0  # Above 0, checkpoints hold moving averages of the weights.

    # Training.
    optimizer: str = "adam"  # In "adam+adagrad", Adagrad has the embedding.
    learning_rate: float = 1e-3
    embedding_rate: float = 20.0  # Adagrad's, as a multiple of `learning_rate`.
    clip_norm: float | None = None
    batch_size: int = 64
    epochs: int = 200
    steps: int | None = None  # Exactly this many, whatever `epochs` and `patience` say.
    patience: int | None = None  # Stop after this many evaluations without progress.
    evaluate_every: int | None = 100  # In steps; None leaves it to `training.Schedule`.
    seed: int = 0

    # Whose way from texts to ids and to a dev split; see `data.prepare`.
    pipeline: str = "britz"
    dev_fraction: float = 0.1

    def __post_init__(self) -> None:
        for field in fields(self):  # JSON and callers give lists.
            if isinstance(value := getattr(self, field.name), list):
                object.__setattr__(self, field.name, tuple(value))
        for name, choices in CHOICES.items():
            self._require(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")
        for name in _COUNTS:
            value = getattr(self, name)
            self._require(name, value is None or _is_count(value), "a whole number, 1 or more")
        for name in _FRACTIONS:
            self._require(name, _within(getattr(self, name), 1), "at least 0 and below 1")
        for name in _AMOUNTS:
            value = getattr(self, name)
            self._require(name, value is None or _within(value, math.inf), "a number, 0 or more")
        keep, widths = self.keep_prob, self.filter_sizes
        self._require("keep_prob", isinstance(keep, Real) and 0 < keep <= 1, "above 0, at most 1")
        self._require(
            "seed", isinstance(self.seed, Integral) and 0 <= self.seed < 2**31, "from 0 to 2**31-1"
        )
        valid = isinstance(widths, tuple) and all(map(_is_count, widths))
        self._require(
            "filter_sizes", valid and 0 < len(widths) == len(set(widths)), "distinct whole numbers"
        )
        wide_enough = self.sequence_length is None or self.sequence_length >= max(widths)
        self._require("sequence_length", wide_enough, f"at least the widest filter, {max(widths)}")

    def _require(self, name: str, holds: bool, what: str) -> None:
        if not holds:
            raise TextCNNError(f"{name} must be {what}, not {getattr(self, name)!r}.")

    @property
    def recipe(self) -> dict[str, Any]:
        names = "word_dropout rare_dropout share_spelling embedding_decay max_norm average_decay"
        return {name: getattr(self, name) for name in [*names.split(), "patience"]}

    @property
    def sizes(self) -> tuple[int, int, int]:
        """L, V and K, once the data has fixed them."""
        assert self.sequence_length and self.vocab_size and self.num_classes
        return self.sequence_length, self.vocab_size, self.num_classes

    def changed(self, **settings: Any) -> Config:
        """A copy with the given settings; those that are None stay as they are."""
        if unknown := sorted(settings.keys() - {field.name for field in fields(self)}):
            raise TextCNNError(f"There is no setting called {unknown[0]!r}.")
        return replace(self, **{k: _plain(v) for k, v in settings.items() if v is not None})


Sized = Config


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


def _within(value: Any, below: float) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < below


def _plain(value: Any) -> Any:
    """Paths and NumPy's numbers become values that JSON can hold."""
    if isinstance(value, list | tuple | range):
        return tuple(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


_BLOG_BN = Config(
    preset="blog-bn",
    names="brightmart",
    batch_norm=True,
    embedding_start=("normal", 0.1),
    filter_start=("normal", 0.1),
    bias_start=GLOROT,
    output_start=("normal", 0.1),
    output_bias_start=GLOROT,
)

PRESETS = {
    "default": replace(
        _BLOG_BN,
        preset="default",
        pipeline="unicode",
        embedding_size=96,
        filter_sizes=(1, 2, 3, 5),
        num_filters=96,
        embedding_start=("uniform", 0.05),
        vector_length=1.5,
        filter_start=("normal", 0.03),
        bias_start=("constant", -1.0),  # Few filters fire on any one text.
        norm_epsilon=1e-5,  # Or it would swamp the small first responses, and none would fire.
        output_start=ZEROS,
        output_bias_start=ZEROS,
        keep_prob=0.8,
        rare_dropout=2.0,
        share_spelling=True,
        embedding_decay=1800.0,  # An epoch takes 60%.
        average_decay=0.9999,
        optimizer="adam+adagrad",
        learning_rate=5e-4,
        embedding_rate=80.0,
        epochs=1000,
        patience=8,
        evaluate_every=None,
    ),
    "britz": Config(),
    "blog-bn": _BLOG_BN,
    "brightmart": replace(
        _BLOG_BN,
        preset="brightmart",
        pipeline="brightmart",
        sequence_length=200,
        filter_sizes=(6, 7, 8),
        hidden_layer=True,
        keep_prob=0.8,
        l2=1e-4,
        l2_on="all",
        learning_rate=3e-4,
        clip_norm=5.0,
        epochs=10,
        evaluate_every=None,
    ),
    "kim": Config(
        preset="kim",
        pipeline="kim",
        embedding_size=300,
        num_filters=100,
        embedding_start=("uniform", 0.25),
        filter_start=("uniform", 0.01),
        bias_start=ZEROS,
        output_start=ZEROS,
        output_bias_start=ZEROS,
        zero_padding=True,
        rescale_dropout=False,
        max_norm=3.0,
        optimizer="adadelta",
        learning_rate=1.0,
        batch_size=50,
        epochs=25,
        evaluate_every=None,
    ),
}

# With pretrained vectors, `default` leans on them more. Only tuned ones are changed to fit it.
_TUNED_VECTORS = replace(PRESETS["default"], num_filters=64, embedding_decay=3200.0)
_KEPT_VECTORS = replace(
    _TUNED_VECTORS,
    vector_length=None,
    rare_dropout=0.5,
    share_spelling=False,
    embedding_decay=0.0,
    embedding_rate=10.0,
)


def preset_config(preset: str = "default", **settings: Any) -> Config:
    if preset not in PRESETS:
        raise TextCNNError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    if preset == "default" and settings.get("vectors"):
        tuned = settings.get("vector_mode") in (None, "tuned")
        return (_TUNED_VECTORS if tuned else _KEPT_VECTORS).changed(**settings)
    return PRESETS[preset].changed(**settings)
