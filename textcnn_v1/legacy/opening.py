"""Opening a legacy run: rebuilt in our graph where that is provably the same, else as saved."""

import logging
from dataclasses import replace
from pathlib import Path

from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import Bundle, Fit
from textcnn_v1.config import Config, Network
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.forms import matches_numpy, probe_ids
from textcnn_v1.legacy import (
    discovery,
    families,
    frozen,
    keras_file,
    saved_graphs,
    saved_model,
    saver,
)
from textcnn_v1.legacy.hints import Hints
from textcnn_v1.legacy.source import Source
from textcnn_v1.legacy.vocabularies import find_words, with_labels, with_words
from textcnn_v1.limits import check_limits
from textcnn_v1.names import NAMES

log = logging.getLogger(__name__)

USUAL_LENGTH = 200  # To probe a model that records none.


def open_legacy(prefix: Path, given: Path, hints: Hints) -> Bundle:
    """`prefix` is what `discovery.find_prefix` found at the `given` path."""
    source = _read(prefix)
    prefix, saved = source.prefix, source.saved
    survey = saved_graphs.survey(source, hints) if source.nodes else None
    embedding = survey.embedding if survey else families.find_embedding(saved)
    if embedding is None:
        raise _needs_meta(prefix)

    vocab_size = survey.vocab_size if survey else len(saved[embedding])
    words, fault = None, None
    try:
        words = find_words(discovery.nearby_files(prefix, given), vocab_size, hints)
    except TextCNNError as error:  # The model still takes ids, and can be inspected.
        fault = str(error)
    known_length = (survey and survey.length) or hints.length or (words and words.length)
    length = known_length or USUAL_LENGTH
    check_limits(saved_graphs.sizes_only(length, vocab_size))

    rebuild = families.rebuild(saved, embedding, survey.widths if survey else [], length)
    model = _verified(survey, rebuild, length) if survey else _unverified(rebuild, prefix)
    check_limits(model.config)
    model = replace(model, family=families.family_of(saved), step=_step(saved, prefix), saved=saved)
    model = replace(model, prefix=prefix, any_length=not known_length, vocabulary_fault=fault)
    model = with_words(replace(model, form=source.form), words, hints)
    return with_labels(model, discovery.nearby_files(prefix, given), words, hints)


def _read(prefix: Path) -> Source:
    if file := discovery.saved_model_file(prefix):
        return saved_model.read(file)
    if discovery.is_hdf5(prefix):
        return keras_file.read(prefix)
    return frozen.read(prefix) if discovery.is_model_file(prefix) else saver.read(prefix)


def _verified(survey: saved_graphs.Survey, rebuild: families.Rebuild | None, length: int) -> Bundle:
    graph, probed = saved_graphs.switch_off(survey, length)
    columns = probed["logits"].shape[1]
    if columns == 1 and not survey.sigmoid:
        raise TextCNNError("The saved graph is no classifier: it gives one number, and no sigmoid.")
    # One sigmoid decides between two classes.
    config = saved_graphs.sizes_only(length, survey.vocab_size, max(columns, 2))
    model = Bundle(config=config, settings=Config(), weights=graph.weights, fit=Fit.FOREIGN)
    if rebuild and rebuild.config.num_classes == config.num_classes:
        ids, weights = probe_ids(length, survey.vocab_size), saved_graphs.finite(rebuild.weights)
        if matches_numpy(graph, probed, ids, rebuild.config, weights):
            model = _rebuilt(rebuild, Fit.VERIFIED)
        elif not rebuild.unused:
            model = _rebuilt(rebuild, Fit.DIFFERS)
    config = replace(model.config, multi_label=survey.sigmoid and columns > 1)
    return replace(model, config=config, graph=graph, probed=probed)


def _unverified(rebuild: families.Rebuild | None, prefix: Path) -> Bundle:
    if rebuild is None or rebuild.unused:
        raise _needs_meta(prefix)
    log.warning(
        f"{prefix} has no .meta file, so its rebuild is unverified: it is taken for an unchanged, "
        f"single-label {rebuild.config.preset} network."
    )
    return _rebuilt(rebuild, Fit.UNVERIFIED)


def _rebuilt(rebuild: families.Rebuild, fit: Fit) -> Bundle:
    config, settings = rebuild.config.part(Network), rebuild.config.part(Config)
    weights, slots = rebuild.weights, rebuild.slots
    return Bundle(config=config, settings=settings, weights=weights, slots=slots, fit=fit)


def _needs_meta(prefix: Path) -> TextCNNError:
    return TextCNNError(
        f"{prefix} has no .meta file, and its variables are not those of a network that we can "
        "rebuild. Put the .meta file beside it."
    )


def _step(saved: Arrays, prefix: Path) -> int | None:
    """brightmart's last generation never counts its steps, so its file's number has to do."""
    counters = [
        saved[n.step] for n in NAMES.values() if n.step in saved and saved[n.step].ndim == 0
    ]
    return next((int(c) for c in counters if 0 < c < 2**63), discovery.step_of(prefix.name))
