"""Whatever a user calls a run, as a bundle."""

import logging
import os
from dataclasses import replace
from pathlib import Path

from textcnn_v1.bundle import GRAPH_FILE, Bundle, read_bundle
from textcnn_v1.data.tokens import FUNCTION
from textcnn_v1.errors import EXPORT_ONCE, TextCNNError, check_tensorflow
from textcnn_v1.files import exists, is_dir, is_file, unreadable
from textcnn_v1.legacy import discovery
from textcnn_v1.legacy.hints import NO_HINTS, Hints
from textcnn_v1.legacy.vocabularies import find_words, with_labels, with_words
from textcnn_v1.runs.checkpoints import at_checkpoint
from textcnn_v1.runs.folder import RunFolder, is_ours
from textcnn_v1.runs.migration import old_export

log = logging.getLogger(__name__)

_PARTS = ("checkpoints", "summaries", "assets", "variables")  # Of our runs and exports.


def open_model(path: Path, hints: Hints = NO_HINTS) -> Bundle:
    """`path` is a model's folder, anything in it, or a folder above that holds only one."""
    try:
        home = _home(path)
        names_one = not is_dir(path) and (discovery.SUFFIX.search(path.name) or not exists(path))
        prefix = discovery.find_prefix(path) if names_one or not home else None
        home = home or (prefix and _home(prefix))
        checkpoint = None if prefix and discovery.is_model_file(prefix) else prefix
        if home and (run := RunFolder(home)).exists():
            return _with_own_rules(run.load(prefix if names_one else None), home, hints)
        if home and (model := _open_export(home, checkpoint)):
            if hints.vocab:
                model = with_words(model, find_words([], model.config.vocab_size, hints), hints)
            else:
                model = _with_own_rules(model, home, replace(hints, labels=None))
            return with_labels(model, [], None, hints) if hints.labels is not None else model
        check_tensorflow(f"The legacy model {path}", EXPORT_ONCE)
        from textcnn_v1.legacy.opening import open_legacy

        return open_legacy(prefix or discovery.find_prefix(path), path, hints)
    except OSError as error:
        raise unreadable(error.filename or path, error) from None


def _with_own_rules(model: Bundle, home: Path, hints: Hints) -> Bundle:
    """All that a model of ours can lack is a tokenizer that was a Python function."""
    if hints.input or hints.output:
        raise TextCNNError(
            f"`input` and `output` name a legacy graph's tensors; {home} needs none."
        )
    if (words := model.vocabulary) and words.tokenizer == FUNCTION and callable(hints.tokenizer):
        model = replace(model, vocabulary=replace(words, function=hints.tokenizer))
        hints = replace(hints, tokenizer=None)
    if given := [f"`{name}`" for name, value in vars(hints).items() if value is not None]:
        log.warning(f"{home} has its own vocabulary and labels, and ignores {', '.join(given)}.")
    return model


def _home(path: Path) -> Path | None:
    """The run or export of ours that `path` lies in, as it is written or as its links lead."""
    plain_file = is_file(path) and not discovery.SUFFIX.search(path.name)
    for inner in (Path(os.path.normpath(path)), path.resolve()):
        steps = zip([inner, *inner.parents], inner.parents[:3], strict=False)
        above = [up for i, (step, up) in enumerate(steps) if step.name in _PARTS or plain_file > i]
        for folder in [*above, inner]:
            if is_ours(folder) or is_ours(folder / "assets"):
                return folder
    return None


def _open_export(home: Path, prefix: Path | None) -> Bundle | None:
    served = is_ours(home / "assets")
    folder, weights = (
        (home / "assets", home / "variables") if served else (home, home / "checkpoints")
    )
    if not prefix and is_dir(weights):
        prefix = discovery.find_prefix(weights)
    if exists(folder / "bundle.json") or exists(folder / GRAPH_FILE):
        model = read_bundle(folder)
        return at_checkpoint(model, prefix) if prefix else replace(model, prefix=home)
    return old_export(folder, prefix) if prefix and exists(folder / "labels.txt") else None
