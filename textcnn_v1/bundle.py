"""A model as one value, from text to label. It is plain data, and needs no TensorFlow.

Training writes one, every export carries one, and opening a legacy model makes one.
docs/run-folder.md describes its files.
"""

from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from textcnn_v1.arrays import Arrays, read_arrays, write_arrays
from textcnn_v1.config import Config, Network
from textcnn_v1.data.examples import Columns
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import checked, is_file, read_json, write_json, write_whole
from textcnn_v1.limits import check_limits
from textcnn_v1.names import weight_shapes

FORMAT, FORMAT_KEY = 3, "textcnn_v1_format"
OURS = "textcnn_v1"
GRAPH_FILE = "metagraph.pb"
_STATED = "labels named threshold family step any_length columns checkpoint_crc".split()


def no_texts() -> np.ndarray:
    return np.zeros(0, "<u8")


class Fit(Enum):
    """How well our own network stands in for the graph that a model was trained in."""

    OWN = "our graph"
    VERIFIED = "rebuilt in our graph, and verified against its saved graph"
    UNVERIFIED = "rebuilt from names and shapes; unverified, since it has no .meta file"
    DIFFERS = "its saved graph, since our rebuild differs from that"
    FOREIGN = "its saved graph, since it is another network than ours"


@dataclass(frozen=True)
class SavedGraph:
    input_x: str
    layers: dict[str, str]  # Tensor names, under the keys of `TextCNN.layers`.
    feed: dict[str, bool | float]  # The placeholders' values that switch training off.
    meta: bytes = field(default=b"", repr=False)  # A MetaGraphDef. Only its pure ops ever run.
    weights: Arrays = field(default_factory=dict, repr=False)  # If its names are not the bundle's.


@dataclass(frozen=True)
class Rule:
    """One of a legacy model's text rules, and what tells it."""

    value: str | int | None  # None while nothing does.
    origin: str


@dataclass(frozen=True, kw_only=True)
class Bundle:
    # Text rules. Without them the model takes ids, and refuses text.
    vocabulary: Vocabulary | None = None
    vocabulary_fault: str | None = None  # Why the one that was found cannot be used.

    # The network, and the weights that predict.
    config: Network  # Of a foreign network, only `config.INTERFACE` holds.
    any_length: bool = False  # Nothing records L, so the config's is a guess.
    fit: Fit = Fit.OWN
    graph: SavedGraph | None = field(default=None, repr=False)
    weights: Arrays = field(default_factory=dict, repr=False)

    # The decision.
    labels: tuple[str, ...] = ()
    named: bool = True  # If not, the labels are column numbers that we made up.
    threshold: float = 0.5  # For multi-label models.

    # Its origin, which no prediction depends on.
    family: str = OURS
    form: str | None = None  # Of a legacy model's files.
    rules: dict[str, Rule] = field(default_factory=dict)  # By the option that states each.
    settings: Config  # Those of its training; for a legacy model, its family's.
    step: int | None = None
    columns: Columns = field(default_factory=Columns)  # Of the table that it was trained on.
    trained_on: np.ndarray = field(default_factory=no_texts, repr=False)  # Hashes, if known.
    prefix: Path | None = None  # Of its checkpoint; or else the model's file.
    checkpoint_crc: int | None = None
    # What was met on the way to these values, so that nobody has to read or run it again.
    saved: Arrays = field(default_factory=dict, repr=False)  # The checkpoint's variables.
    slots: Arrays = field(default_factory=dict, repr=False)  # A legacy optimiser's, by our names.
    probed: Arrays = field(default_factory=dict, repr=False)  # The saved graph's probe answers.

    @property
    def rebuilt(self) -> bool:
        return self.fit not in (Fit.DIFFERS, Fit.FOREIGN)

    def require_vocabulary(self) -> Vocabulary:
        if self.vocabulary is None:
            raise TextCNNError(
                self.vocabulary_fault
                or f"No vocabulary was found for {self.prefix}, so it takes ids and not text. "
                "Name the file with `vocab`."
            )
        return self.vocabulary

    def require_rebuilt(self, action: str) -> None:
        if not self.rebuilt:
            what = self.prefix or "this model"
            raise TextCNNError(f"Cannot {action} {what}: it runs on {self.fit.value}.")

    def require_whole(self, folder: Path) -> Bundle:
        """Itself, unless its parts do not fit together."""
        config, words = self.config, self.vocabulary
        check_limits(config)
        sizes = (config.vocab_size, config.sequence_length)
        if words and (len(words), words.length) != sizes:
            raise TextCNNError(f"{folder} is damaged: its vocabulary does not fit the model.")
        if not len(self.labels) == len(set(self.labels)) == config.num_classes:
            raise TextCNNError(f"{folder} is damaged: its labels do not fit the model.")
        shapes = {name: w.shape for name, w in self.weights.items() if w.dtype == np.float32}
        if not 0 <= self.threshold <= 1 or (self.rebuilt and shapes != weight_shapes(config)):
            raise TextCNNError(
                f"{folder} is damaged: its weights or threshold do not fit the model."
            )
        return self


def numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def weights_file(folder: Path, step: int | None) -> Path:
    """Each step has its own, so that bundle.json changes from one whole model to the next."""
    return folder / f"weights-{step or 0}.npz"


def write_bundle(model: Bundle, folder: Path, whole: bool = True) -> None:
    """Unless `whole`, the text rules and the graph are there already."""
    assert model.graph is not None
    if whole:
        write_whole(folder / GRAPH_FILE, model.graph.meta)
        if model.vocabulary:
            write_json(folder / "vocabulary.json", model.vocabulary.as_dict())
    write_arrays(weights_file(folder, model.step), model.weights)
    graph = {key: getattr(model.graph, key) for key in ("input_x", "layers", "feed")}
    stated = {FORMAT_KEY: FORMAT, **{key: getattr(model, key) for key in _STATED}}
    stated |= {"takes_text": bool(model.vocabulary), "fit": model.fit.name, "graph": graph}
    stated |= {"rules": {name: asdict(rule) for name, rule in model.rules.items()}}
    configs = {"config": asdict(model.config), "settings": asdict(model.settings.portable())}
    write_json(folder / "bundle.json", stated | configs)


def read_versioned(path: Path) -> dict[str, Any]:
    stated = read_json(path, dict[str, Any])
    if checked(stated.get(FORMAT_KEY), int, path) > FORMAT:
        raise TextCNNError(f"{path.parent} was saved by a newer textcnn_v1. Upgrade.")
    return stated


def read_bundle(folder: Path) -> Bundle:
    stated = read_versioned(path := folder / "bundle.json")
    values = {key: stated.get(key, ...) for key in (*_STATED, "config", "settings", "graph")}
    fit = Fit.__members__.get(checked(stated.get("fit"), str, path), ...)
    model = checked(values | {"fit": fit, "rules": stated.get("rules", {})}, Bundle, path)
    takes_text = checked(stated.get("takes_text"), bool, path)
    vocabulary = read_json(folder / "vocabulary.json", Vocabulary) if takes_text else None
    if not (model.graph and is_file(folder / GRAPH_FILE)):
        raise TextCNNError(f"{folder} is damaged: it has no {GRAPH_FILE}.")
    graph = replace(model.graph, meta=(folder / GRAPH_FILE).read_bytes())
    weights = read_arrays(weights_file(folder, model.step))
    return replace(model, vocabulary=vocabulary, graph=graph, weights=weights).require_whole(folder)
