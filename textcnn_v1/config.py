"""Settings, and the presets that name sets of them.

`Config` is what users choose. `Network` is what a trained model computes, with the sizes that the
data decides. `Sized` is both, for building a graph to train.
"""

import math
import os
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from textcnn_v1.errors import TextCNNError, require

type Initializer = tuple[str, float]  # One of `_INITIALIZERS`, and its scale.
GLOROT: Initializer = ("glorot", 1.0)
ZEROS: Initializer = ("constant", 0.0)

ENGINES = ("fast", "literal")
CHOICES = {
    "names": ("britz", "britz-2015", "brightmart"),
    "vector_mode": ("tuned", "frozen", "multichannel"),
    "l2_on": ("output", "all"),
    "optimizer": ("adam", "adadelta", "adam+adagrad"),
    "pipeline": ("britz", "britz-2015", "brightmart", "kim", "unicode"),
}
_INITIALIZERS = ("uniform", "normal", "truncated", "constant", "glorot")
# What goes in and comes out, which is all that we know of a foreign network.
INTERFACE = "sequence_length vocab_size num_classes multi_label".split()
NETWORK = INTERFACE + "embedding_size filter_sizes num_filters batch_norm hidden_layer".split()


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The choices that a prediction depends on. All defaults in this file are Britz's."""

    sequence_length: int | None = None  # L; None leaves it to the data.
    multi_label: bool = False  # It is also on if the data has several labels for a text.
    embedding_size: int = 128  # E
    vector_mode: str = "tuned"
    filter_sizes: tuple[int, ...] = (3, 4, 5)  # each k
    num_filters: int = 128  # F
    batch_norm: bool = False
    norm_epsilon: float = 1e-3
    keep_prob: float = 0.5
    rescale_dropout: bool = True  # If not, features are multiplied by `keep_prob`, as Kim's are.
    hidden_layer: bool = False
    names: str = "britz"  # Whose variable names checkpoints use.

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                require(self, name, *_rule(name, value, getattr(type(self), name, 1)))
        widest = max(self.filter_sizes)
        wide_enough = self.sequence_length is None or self.sequence_length >= widest
        require(self, "sequence_length", wide_enough, f"at least the widest filter, {widest}")

    def part[T: Architecture](self, kind: type[T]) -> T:
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})


@dataclass(frozen=True, kw_only=True)
class Network(Architecture):
    sequence_length: int = field()  # L
    vocab_size: int  # V
    num_classes: int  # K


@dataclass(frozen=True, kw_only=True)
class Config(Architecture):
    preset: str = "britz"  # Only a record of where the other values came from.

    embedding_initializer: Initializer = ("uniform", 1.0)
    filter_initializer: Initializer = ("truncated", 0.1)
    bias_initializer: Initializer = ("constant", 0.1)
    output_initializer: Initializer = GLOROT
    output_bias_initializer: Initializer = ("constant", 0.1)
    zero_padding: bool = False  # Hold the padding's embedding at zero.
    vectors: str | None = None
    vector_length: float | None = None  # If given, each vector is scaled to it.

    l2: float = 0.0
    l2_on: str = "output"
    norm_decay: float = 0.999
    optimizer: str = "adam"  # In "adam+adagrad", Adagrad has the embedding.
    learning_rate: float = 1e-3
    embedding_rate: float = 20.0  # Adagrad's, as a multiple of `learning_rate`.
    clip_norm: float | None = None
    batch_size: int = 64
    epochs: int = 200
    steps: int | None = None  # Exactly this many, whatever `epochs` and `patience` say.
    evaluate_every: int | None = 100  # In steps; None is each epoch, or as early stopping says.
    seed: int = 0

    pipeline: str = "britz"  # The way from texts to ids and to a dev split; see `data.pipelines`.
    subwords: bool = False  # In the "unicode" pipeline; see `data.subwords`.
    dev_fraction: float = 0.1
    # The settings of the hooks in recipes/. Each can be given by name, as the fields can.
    recipe: dict[str, int | float | bool] = field(default_factory=dict)

    def changed(self, **settings: Any) -> Self:
        """A copy with the given settings; those that are None stay as they are."""
        own = vars(self).keys() - {"recipe"}
        ingredients = {*self.recipe, *(name for p in PRESETS.values() for name in p.recipe)}
        if unknown := settings.keys() - own - ingredients:
            raise TextCNNError(f"There is no setting called {min(unknown)!r}.")
        given = {name: _plain(value) for name, value in settings.items() if value is not None}
        recipe = self.recipe | {name: given.pop(name) for name in list(given) if name not in own}
        given |= {
            n: bool(v) for n, v in given.items() if type(vars(self)[n]) is bool and v in (0, 1)
        }
        return replace(self, **given, recipe=recipe)

    def as_dict(self) -> dict[str, Any]:
        """Each setting by name, those of the recipe among them."""
        return {name: v for name, v in vars(self).items() if name != "recipe"} | self.recipe

    def portable(self) -> Self:
        """With only the name of the word vectors' file or folder, and no path."""
        spacy = "spacy:" if (self.vectors or "").startswith("spacy:") else ""
        name = os.path.basename(os.path.normpath((self.vectors or "").removeprefix(spacy)))
        return replace(self, vectors=self.vectors and spacy + name)


@dataclass(frozen=True, kw_only=True)
class Sized(Network, Config):
    @classmethod
    def of(cls, config: Architecture, **sizes: Any) -> Self:
        return cls(**vars(config) | sizes)


def _rule(name: str, value: Any, default: Any) -> tuple[bool, str]:
    """Whether a setting's value is allowed, and what is."""
    if name in CHOICES:
        return value in CHOICES[name], f"one of {', '.join(CHOICES[name])}"
    if name in ("preset", "vectors"):
        return isinstance(value, str), "a name or a path"
    if name == "recipe":
        return all(map(_within, value.values())), "numbers, 0 or more"
    if name.endswith("_initializer"):
        pair = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Real)
        return pair and value[0] in _INITIALIZERS, f"one of {', '.join(_INITIALIZERS)}, and a scale"
    if name == "filter_sizes":
        whole = isinstance(value, tuple) and all(_whole(width, 1) for width in value)
        return whole and 0 < len(value) == len(set(value)), "distinct whole numbers"
    if name == "keep_prob":
        return _within(value) and 0 < value <= 1, "above 0, at most 1"
    if name in ("dev_fraction", "norm_decay"):
        return _within(value, 1), "at least 0 and below 1"
    if isinstance(default, bool):
        return isinstance(value, bool), "True or False"
    if isinstance(default, int) or name in ("sequence_length", "steps"):
        least = int(name != "seed")
        return _whole(value, least), f"a whole number from {least} to 2**31-1"
    return _within(value) and not isinstance(value, bool), "a number, 0 or more"


def _whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and value is not True and least <= int(value) < 2**31


def _within(value: Any, below: float = math.inf) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < below


def _plain(value: Any) -> Any:
    """Paths and NumPy's numbers become values that JSON can hold."""
    if isinstance(value, list | tuple | range):
        return tuple(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


_BLOG_BN = Config(
    preset="blog-bn",
    names="brightmart",
    batch_norm=True,
    embedding_initializer=("normal", 0.1),
    filter_initializer=("normal", 0.1),
    bias_initializer=GLOROT,
    output_initializer=("normal", 0.1),
    output_bias_initializer=GLOROT,
)

PRESETS = {
    "default": replace(
        _BLOG_BN,
        preset="default",
        pipeline="unicode",
        subwords=True,
        embedding_size=64,
        filter_sizes=(1, 2, 4),
        num_filters=80,
        embedding_initializer=("uniform", 0.015),
        filter_initializer=("normal", 0.09),
        bias_initializer=("constant", -1.0),  # Few filters fire on any one text.
        norm_epsilon=1e-5,  # Or it would swamp the small first responses, and none would fire.
        output_initializer=ZEROS,
        output_bias_initializer=ZEROS,
        keep_prob=0.9,
        optimizer="adam+adagrad",
        learning_rate=1e-3,
        embedding_rate=40.0,
        epochs=1000,
        evaluate_every=None,
        recipe={
            "word_dropout": 0.0,
            "rare_dropout": 1.2,
            "subword_dropout": 0.3,
            "span_dropout": 0.65,
            "label_smoothing": 0.1,
            "auxiliary_loss": 3.0,
            "share_spelling": True,
            "embedding_decay": 1300.0,  # An epoch takes 73%.
            "average_decay": 0.9999,
            "patience": 3,
            "refit": 0.3,
        },
    ),
    "britz": Config(),
    "britz-2015": Config(
        preset="britz-2015",
        pipeline="britz-2015",
        names="britz-2015",
        output_initializer=("truncated", 0.1),
        l2=1.0,
        learning_rate=1e-4,
        dev_fraction=0.0938,  # His 1,000 rows of MR.
    ),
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
        embedding_initializer=("uniform", 0.25),
        filter_initializer=("uniform", 0.01),
        bias_initializer=ZEROS,
        output_initializer=ZEROS,
        output_bias_initializer=ZEROS,
        zero_padding=True,
        rescale_dropout=False,
        optimizer="adadelta",
        learning_rate=1.0,
        batch_size=50,
        epochs=25,
        evaluate_every=None,
        recipe={"max_norm": 3.0},
    ),
}

# What pretrained vectors change in a preset, by `vector_mode`. Only tuned ones are made to fit it.
_ANY = {
    "subwords": False,  # The file's own frequent words stand in for them.
    "filter_sizes": (1, 2, 3),
    "num_filters": 64,
    "filter_initializer": ("normal", 0.05),
    "auxiliary_loss": 0.0,
}
_TUNED = _ANY | {"embedding_decay": 1600.0, "vector_length": 2.5, "keep_prob": 0.7}
_KEPT = _ANY | {
    "embedding_rate": 5.0,
    "rare_dropout": 0.5,
    "share_spelling": False,
    "embedding_decay": 0.0,
}
_WITH_VECTORS = {"default": {"tuned": _TUNED, "frozen": _KEPT, "multichannel": _KEPT}}


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        raise TextCNNError(f"There is no engine {engine!r}. Choose from {', '.join(ENGINES)}.")


def preset_config(preset: str = "default", **settings: Any) -> Config:
    if not isinstance(preset, str) or preset not in PRESETS:
        raise TextCNNError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    config = PRESETS[preset].changed(**settings)
    changes = _WITH_VECTORS.get(preset, {}).get(config.vector_mode, {}) if config.vectors else {}
    left = config.as_dict().keys() - {name for name in settings if settings[name] is not None}
    return config.changed(**{name: value for name, value in changes.items() if name in left})
