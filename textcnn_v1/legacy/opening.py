"""Opening a legacy run: rebuilt in our graph where that is provably the same, else as saved."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.predictor import Rebuilt
from textcnn_v1.graph.probes import TOLERANCE, layer_differences, probe_ids
from textcnn_v1.legacy import discovery, families, saved_graphs
from textcnn_v1.legacy.vocabularies import Hints, as_vocabulary, find_labels, find_words
from textcnn_v1.limits import check_limits
from textcnn_v1.names import NAMES
from textcnn_v1.storage.checkpoints import read_checkpoint
from textcnn_v1.storage.stored import Fit, StoredModel

log = logging.getLogger(__name__)

USUAL_LENGTH = 200  # brightmart's; for a checkpoint that records none.

type Weights = dict[str, np.ndarray]


def open_legacy(path: Path, hints: Hints) -> StoredModel:
    prefix = discovery.find_prefix(path)
    saved = read_checkpoint(prefix)
    meta = discovery.meta_file(prefix)
    survey = saved_graphs.survey(meta, saved) if meta.is_file() else None
    embedding = survey.embedding if survey else families.find_embedding(saved)
    if embedding is None:
        raise _needs_meta(prefix)

    vocab_size = survey.vocab_size if survey else len(saved[embedding])
    words, fault = None, None
    try:
        words = find_words(discovery.nearby_files(prefix, path), vocab_size, hints)
    except TextCNNError as error:  # The model still takes ids, and can be inspected.
        fault = str(error)
    known_length = (survey and survey.length) or (words and words.length)
    length = known_length or USUAL_LENGTH
    check_limits(_sizes_only(length, vocab_size))

    tokenizer = str(words.rules.get("tokenizer")) if words and words.rules else ""
    rebuild = families.rebuild(saved, embedding, survey.widths if survey else [], length, tokenizer)
    model = _verified(survey, rebuild, saved, length) if survey else _unverified(rebuild, prefix)
    check_limits(model.config)
    family, vocabulary = families.family_of(saved), None
    try:
        vocabulary = as_vocabulary(words, family, length) if words else None
    except TextCNNError as error:
        fault = str(error)
    return replace(
        model,
        vocabulary=vocabulary,
        vocabulary_fault=fault,
        labels=find_labels(
            discovery.nearby_files(prefix, path), words, model.config.sizes[2], hints
        ),
        step=_step(saved, prefix),
        prefix=prefix,
        family=family,
        any_length=not known_length,
    )


def _verified(
    survey: saved_graphs.Survey, rebuild: families.Rebuild | None, saved: Weights, length: int
) -> StoredModel:
    graph, theirs = saved_graphs.switch_off(survey, length)
    if rebuild:
        config = replace(rebuild.config, multi_label=survey.multi_label)
        with Rebuilt(config, saved_graphs.finite(rebuild.weights), "literal") as literal:
            ours = literal.run(literal.layers, probe_ids(length, survey.vocab_size))
        same = max(layer_differences(ours, theirs).values()) <= TOLERANCE and not survey.clips
        if same or (not rebuild.unused and ours["logits"].shape == theirs["logits"].shape):
            fit = Fit.VERIFIED if same else Fit.DIFFERS
            return StoredModel(config, rebuild.weights, None, (), fit=fit, graph=graph)
    config = _sizes_only(length, survey.vocab_size, theirs["logits"].shape[1])
    config = replace(config, multi_label=survey.multi_label)
    return StoredModel(config, saved, None, (), fit=Fit.FOREIGN, graph=graph)


def _sizes_only(length: int, vocab_size: int, num_classes: int = 1) -> Config:
    return Config(filter_sizes=(1,), embedding_size=1, num_filters=1).changed(
        sequence_length=length, vocab_size=vocab_size, num_classes=num_classes
    )


def _unverified(rebuild: families.Rebuild | None, prefix: Path) -> StoredModel:
    if rebuild is None or rebuild.unused:
        raise _needs_meta(prefix)
    log.warning(
        f"{prefix} has no .meta file, so its rebuild is unverified: it is taken for an unchanged, "
        f"single-label {rebuild.config.preset} network."
    )
    return StoredModel(rebuild.config, rebuild.weights, None, (), fit=Fit.UNVERIFIED)


def _needs_meta(prefix: Path) -> TextCNNError:
    return TextCNNError(
        f"{prefix} has no .meta file, and its variables are not those of a network that we can "
        "rebuild. Put the .meta file beside it."
    )


def _step(saved: Weights, prefix: Path) -> int | None:
    """brightmart's last generation never counts its steps, so its file's number has to do."""
    counters = [
        saved[n.step] for n in NAMES.values() if n.step in saved and saved[n.step].ndim == 0
    ]
    return next((int(c) for c in counters if 0 < c < 2**63), discovery.step_of(prefix.name))
