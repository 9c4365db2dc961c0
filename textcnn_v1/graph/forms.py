"""A faster form of a graph is used only after it has given the same answers to probe inputs.

That holds alike for a legacy checkpoint, an edited model.py and a user's own network.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import Bundle, Fit, SavedGraph
from textcnn_v1.config import ENGINES, Architecture, Network, Sized
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.fast import FastForm
from textcnn_v1.graph.saved import SessionPredictor, literal_graph, pure_ops
from textcnn_v1.graph.sessions import IDS_PER_BATCH, assign, training_config, training_graph
from textcnn_v1.model import TextCNN
from textcnn_v1.names import NAMES, weight_shapes
from textcnn_v1.predict import Predictor

TOLERANCE = 1e-5
PROBE_WORDS = 40  # Of made-up weights, the rows of the embedding that are not zero.
# These act only on large values, which probe inputs might never reach.
_CLIPPING_OPS = {"Relu6", "Minimum", "Maximum", "ClipByValue"}


def matches_numpy(
    graph: SavedGraph, answers: Arrays, ids: np.ndarray, config: Network, weights: Arrays
) -> bool:
    """Whether the NumPy form gives a graph's `answers` to `ids`, in each layer that both have."""
    # tf.nn.moments clips a variance at 0, which is no part of a prediction.
    clips = any(n.op in _CLIPPING_OPS and "/moments/" not in n.name for n in pure_ops(graph))
    ours = Predictor(config, weights).layers(ids)
    return not clips and max(layer_differences(ours, answers).values()) <= TOLERANCE


def checked_literal(
    config: Architecture, network: Callable | None = None
) -> tuple[SavedGraph, Arrays, Fit]:
    """`literal_graph`, and whether the NumPy form may predict for it."""
    graph, zeros = literal_graph(config, network)
    sizes, weights = config.part(Network), _made_up(zeros, config)
    ids = probe_ids(sizes.sequence_length, min(sizes.vocab_size, PROBE_WORDS))
    ids = ids[:: 1 + ids.size // IDS_PER_BATCH]  # Of very long texts, the first will do.
    with SessionPredictor(graph, sizes, weights) as literal:
        answers = literal.layers(ids)
        if difference(answers["logits"], literal.fetch("logits", ids)) > 10 * TOLERANCE:
            raise TextCNNError("The network's answers are random. Tie its dropout to is_training.")
    if network or {name: w.shape for name, w in zeros.items()} != weight_shapes(sizes):
        return graph, zeros, Fit.FOREIGN
    same = matches_numpy(graph, answers, ids, sizes, weights)
    return graph, zeros, Fit.OWN if same else Fit.DIFFERS


def unedited_literal(config: Network) -> SavedGraph:
    """For a model that was not trained in this model.py, and brings no graph of its own."""
    graph, _, fit = checked_literal(config)
    if fit is not Fit.OWN:
        raise TextCNNError("model.py has been edited, and no longer is this model's network.")
    return graph


def same_answers(model: Bundle, graph: SavedGraph) -> bool:
    """Whether `graph` is the model's saved graph in effect."""
    assert model.graph is not None
    ids, answers = probe_ids(model.config.sequence_length, model.config.vocab_size), []
    for saved in (model.graph, graph):
        try:
            with SessionPredictor(saved, model.config, model.weights) as predictor:
                answers.append(predictor.fetch("logits", ids))
        except TextCNNError:  # It has other weights.
            return False
    return difference(*answers) <= TOLERANCE


_TRAIN_ALIKE: dict[bytes, bool] = {}  # By the literal graph, so a later edit is checked anew.


def fast_form_trains_alike(config: Sized) -> bool:
    """On a small network, since in a large one rounding decides some maximum or other."""
    small = replace(config, vocab_size=9, num_classes=3, embedding_size=5, num_filters=4, l2=0.0)
    small = replace(small, sequence_length=max(config.filter_sizes) + 6)
    try:
        key = literal_graph(small)[0].meta
        if key not in _TRAIN_ALIKE:
            fast, literal = (_training_answers(small, engine) for engine in ENGINES)
            gaps = layer_differences(literal, fast).values()
            _TRAIN_ALIKE[key] = fast.keys() == literal.keys() and max(gaps) <= 10 * TOLERANCE
    except ValueError, TypeError, tf.errors.OpError:  # An edit counts on sizes or on shapes.
        return False
    return _TRAIN_ALIKE[key]


def _training_answers(config: Sized, engine: str) -> Arrays:
    """The logits, the gradients and the moving statistics of one training step."""
    ids = probe_ids(config.sequence_length, config.vocab_size)
    with training_graph(), tf.Session(config=training_config(threads=1)) as session:
        net = TextCNN(config=config, **FastForm().parts() if engine == "fast" else {})
        trained = {name: v for name, v in net.variables.items() if v.trainable}
        gradients = tf.gradients(net.error, list(trained.values()), unconnected_gradients="zero")
        fetches = dict(zip(trained, map(tf.convert_to_tensor, gradients), strict=True))
        fetches |= dict(enumerate(tf.get_collection(tf.GraphKeys.UPDATE_OPS)))
        zeros = {name: np.zeros(v.shape, np.float32) for name, v in net.variables.items()}
        assign(session, net.variables, _made_up(zeros, config))
        feed_dict = {net.input_x: ids, net.input_y: np.eye(3)[np.arange(len(ids)) % 3]}
        feed_dict |= {net.dropout_keep_prob: 1, net.is_training: True}
        return session.run(fetches | {"logits": net.scores}, feed_dict)


def _made_up(zeros: Arrays, config: Architecture) -> Arrays:
    """Weights that keep each layer near 1. Real ones may start at zero, and show nothing."""
    random, names, weights = np.random.default_rng(0), NAMES[config.names], {}
    for name, zero in zeros.items():
        weights[name] = weight = np.zeros(zero.shape, zero.dtype)
        if name in (names.embedding, names.static_embedding):
            weight[:PROBE_WORDS] = random.normal(size=weight[:PROBE_WORDS].shape)
        elif "variance" in name:
            weight[...] = random.uniform(0.5, 2, weight.shape)
        else:
            weight[...] = random.normal(size=weight.shape) / math.prod(weight.shape[:-1]) ** 0.5
    return weights


def probe_ids(length: int, vocab_size: int) -> np.ndarray:
    """Rows from full to empty, padded at either end, with the special ids 0 and 1 inside."""
    count = min(max(IDS_PER_BATCH // 4 // length, 6), 24)
    ids = np.random.default_rng(0).integers(vocab_size, size=(count, length), dtype=np.int32)
    ids[1, ::3], ids[1, 1::3] = 0, min(1, vocab_size - 1)
    for row, size in enumerate(np.linspace(length - 1, 0, count - 2, dtype=int), 2):
        ids[row, size:] = 0
    ids[2] = np.roll(ids[-2], length // 2)[::-1]
    return ids


def difference(a: np.ndarray, b: np.ndarray) -> float:
    """The largest gap; relative to the largest value, where that is above 1.

    Axes of size 1 do not count. Other differences of shape, or NaN on one side, give infinity.
    """
    a, b = np.atleast_1d(np.squeeze(a)), np.atleast_1d(np.squeeze(b))
    if a.shape != b.shape:
        return math.inf
    unequal = (a != b) & ~(np.isnan(a) & np.isnan(b))
    if not unequal.any():
        return 0.0
    gap = float(np.abs(a[unequal] - b[unequal]).max())
    if not math.isfinite(gap):
        return math.inf
    return gap / max(1.0, float(np.abs(a[np.isfinite(a)]).max()))


def layer_differences(a: Mapping[str, np.ndarray], b: Mapping[str, np.ndarray]) -> dict[str, float]:
    """For the layers that both have, in `a`'s order."""
    return {layer: difference(a[layer], b[layer]) for layer in a if layer in b}
