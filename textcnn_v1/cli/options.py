"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textcnn_v1.config import CHOICES, ENGINES, PRESETS, Config
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import is_dir
from textcnn_v1.legacy.hints import HINT_CHOICES, Hints

if TYPE_CHECKING:
    from textcnn_v1.bundle import Bundle
    from textcnn_v1.experiments.sweep import Sweep

RUN_HELP = "a run or an export of ours; or a legacy run, checkpoint, SavedModel, .pb or .h5 file"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def widths(text: str) -> tuple[int, ...]:
    return tuple(count(part.strip()) for part in text.split(","))


_SETTINGS: dict[str, dict[str, Any]] = {
    "preset": {"choices": list(PRESETS), "help": "the recipe that sets all of the below"},
    "epochs": {"type": count, "help": "passes over the data, at most"},
    "steps": {"type": count, "help": "train exactly this many steps"},
    "seed": {"type": int, "help": "the same seed gives the same model"},
    "vectors": {"metavar": "SOURCE", "help": "a vector file, word2vec, glove or spacy:MODEL"},
    "vector_mode": {"choices": CHOICES["vector_mode"], "help": "whether the vectors train"},
    "embedding_size": {"type": count, "help": "E; with --vectors, theirs"},
    "filter_sizes": {"type": widths, "metavar": "3,4,5", "help": "the filter widths"},
    "num_filters": {"type": count, "help": "filters of each width"},
    "sequence_length": {"type": count, "help": "pad or cut texts to this many tokens"},
    "batch_norm": {"action": argparse.BooleanOptionalAction, "help": "after each convolution"},
    "keep_prob": {"type": float, "help": "the share of features that dropout keeps"},
    "word_dropout": {"type": float, "help": "the share of training words made unknown"},
    "l2": {"type": float, "help": "the weight of the L2 penalty"},
    "learning_rate": {"type": float, "help": "the optimiser's rate"},
    "batch_size": {"type": count, "help": "examples in a step"},
    "dev_fraction": {"type": float, "help": "the share of the data held out as dev"},
    "evaluate_every": {"type": count, "help": "steps between dev scores and checkpoints"},
    "patience": {"type": count, "help": "stop after this many dev scores without progress"},
}


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model and training")
    for name, details in _SETTINGS.items():
        metavar = {count: "N", int: "N", float: "X"}.get(details.get("type", str))
        shown = {"metavar": metavar, **details} if metavar else details
        group.add_argument(f"--{name.replace('_', '-')}", **shown)


def settings(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that were given, checked before any slow work starts."""
    given = {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
    Config(filter_sizes=(1,)).changed(**given)  # The widths may yet come from a saved run.
    return given


def add_engine(parser: argparse.ArgumentParser) -> None:
    help_text = "the same results either way; literal runs the blog's own ops (default: fast)"
    parser.add_argument("--engine", choices=ENGINES, default="fast", help=help_text)


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help=RUN_HELP)
    add_legacy(parser)


def _whole_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text  # `Hints` says what else is allowed.


_ID = {"type": _whole_or_word, "metavar": "N"}
_HINTS: dict[str, dict[str, Any]] = {
    "vocab": {"type": Path, "metavar": "FILE", "help": "a vocabulary that lies elsewhere"},
    "vocab_encoding": {"metavar": "NAME", "help": "of a word or label list that is not UTF-8"},
    "labels": {"metavar": "A,B|FILE", "help": "the classes' names in column order, or a list"},
    "input": {"metavar": "TENSOR", "help": "the graph's ids"},
    "output": {"metavar": "TENSOR", "help": "the graph's scores"},
    "tokenizer": {"metavar": "NAME", "help": "spaces, characters, britz, keras, and others"},
    "split_at": {"metavar": "CHARS", "help": "characters that count as spaces"},
    "case": {"help": "whether texts are lower-cased"},
    "id_offset": {**_ID, "help": "is added to each word's id, or to its line counted from 0"},
    "repeats": {"help": "whether a word that is listed again takes up an id"},
    "unknown_id": {**_ID, "metavar": "N|drop", "help": "for words that the vocabulary lacks"},
    "pad_id": {**_ID, "help": "fills up short texts"},
    "pad": {"help": "where short texts are filled up"},
    "cut": {"help": "where long texts lose their tokens"},
    "length": {**_ID, "help": "ids in a row, if the graph does not say"},
}


def add_legacy(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("legacy models, where a message asks for it")
    for name, details in _HINTS.items():
        group.add_argument(f"--{name.replace('_', '-')}", choices=HINT_CHOICES.get(name), **details)


def hints(args: argparse.Namespace) -> Hints:
    return Hints(**{name: getattr(args, name) for name in _HINTS})


def open_run(args: argparse.Namespace, path: Path, given: Hints | None = None) -> Bundle:
    if not is_dir(path.parent):  # Said before the wait for TensorFlow.
        raise TextCNNError(f"There is no run or checkpoint at {path}.")
    from textcnn_v1.loading import open_model

    return open_model(path, given or hints(args))


def add_sweep(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running folds")
    group.add_argument(
        "--out",
        type=Path,
        default=Path("runs/folds"),
        metavar="DIR",
        help="where finished folds are kept, so that a sweep resumes (default: %(default)s)",
    )
    group.add_argument(
        "--jobs", type=count, metavar="N", help="folds at once (default: one for each core)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run them on this Dask cluster")
    add_engine(parser)


def sweep(args: argparse.Namespace) -> Sweep:
    from textcnn_v1.experiments.sweep import Sweep

    return Sweep(args.out, args.jobs or -1, args.scheduler, args.engine)
