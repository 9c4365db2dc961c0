"""What is put around model.py from outside, so that it reads as the blog does."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import tensorflow.compat.v1 as tf

from textcnn_v1.config import GLOROT, ZEROS, Config, Initializer, Sized
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.onednn import plain_conv_gradients
from textcnn_v1.names import NAMES

_BRITZ = "sequence_length num_classes vocab_size embedding_size filter_sizes num_filters l2".split()
_LAYERS = {  # By their tensors' names. The group is a filter width.
    r"-(\d+)(?:_\d+)?/conv": r"conv-\1",
    r"-(\d+)(?:_\d+)?/batchnorm/add_1": r"norm-\1",
    r"-(\d+)(?:_\d+)?/relu": r"relu-\1",
    r"-(\d+)(?:_\d+)?/pool": r"pool-\1",
    r"(?<!network/)\bfeatures(?:_\d+)?": "features",
    r"\bdense(?:_\d+)?/hidden": "hidden",
    r"\boutput(?:_\d+)?/scores": "logits",
}


def with_sizes(config: Config, *arguments: Any) -> Sized:
    """`config`, with those of Britz's constructor arguments that were given."""
    given = {n: value for n, value in zip(_BRITZ, arguments, strict=True) if value is not None}
    sizes = {name: given.pop(name, getattr(config, name, None)) for name in _BRITZ[:3]}
    if None in sizes.values():
        raise TextCNNError("TextCNN needs sequence_length, num_classes and vocab_size.")
    if tf.executing_eagerly():
        raise TextCNNError("Build TextCNN inside `with tf.Graph().as_default():`.")
    return Sized.of(replace(config, sequence_length=None).changed(**given), **sizes)


@contextmanager
def preset_scope(config: Sized, step: tf.Variable | None) -> Iterator[tuple[dict, dict]]:
    """Yields the variables by checkpoint name and the layers' outputs, listed once it ends."""
    graph, outer = tf.get_default_graph(), tf.get_variable_scope()
    ops_before, variables_before = len(graph.get_operations()), len(tf.global_variables())
    prefix, known, graph_seed = outer.name and f"{outer.name}/", _known(config), graph.seed

    def get_variable(getter: Callable, name: str, **options: Any) -> tf.Variable:
        if (own := name.removeprefix(prefix)) not in known or options["initializer"] is not None:
            return getter(prefix + known.get(own, [own])[0], **options)
        name, initializer = known[own]
        seed = None if step is None else zlib.crc32(f"{config.seed} {name}".encode())
        with _seeded(graph, graph_seed):  # Its values follow from its name, not from other ops.
            return getter(
                prefix + name, **options | {"initializer": _initializer(*initializer, seed)}
            )

    variables: dict[str, tf.Variable] = {}
    layers: dict[str, tf.Tensor] = {}
    with (
        tf.variable_scope(outer, custom_getter=get_variable, auxiliary_name_scope=False),
        plain_conv_gradients(),
        _seeded(graph, graph_seed if step is None else config.seed),
    ):
        yield variables, layers
    ops = graph.get_operations()[ops_before:]
    for variable in tf.global_variables()[variables_before:]:
        variables[variable.op.name.removeprefix(prefix)] = variable
    for op in ops:
        if op.type == "ExpandDims" and re.search(r"\bembedding(_\d+)?/ExpandDims", op.name):
            layers["embedding"] = op.inputs[0]
        for pattern, layer in _LAYERS.items():
            if match := re.search(f"{pattern}$", op.name):
                layers[match.expand(layer)] = op.outputs[0]
    if step is not None:
        _make_dropout_repeatable(ops, config.seed, step)


def _known(config: Sized) -> dict[str, tuple[str, Initializer]]:
    """The checkpoint name and the initializer of each variable of model.py."""
    names = NAMES[config.names]
    known = {
        "embedding/W": (names.embedding, config.embedding_initializer),
        "embedding/static": (names.static_embedding, ZEROS),
        "dense/W": (names.hidden, GLOROT),
        "dense/b": (names.hidden_bias, ZEROS),
        "output/W": (names.output, config.output_initializer),
        "output/b": (names.output_bias, config.output_bias_initializer),
    }
    for k in config.filter_sizes:
        block = names.block.format(k=k)
        known[f"{block}/W"] = (names.filters.format(k=k), config.filter_initializer)
        known[f"{block}/b"] = (names.bias.format(k=k), config.bias_initializer)
        for name, value in zip(names.norm(k), (0.0, 0.0, 1.0), strict=True):
            known[name] = (name, ("constant", value))
    return known


def _initializer(kind: str, scale: float, seed: int | None) -> Callable[..., tf.Tensor]:
    return {
        "constant": tf.constant_initializer(scale),
        "uniform": tf.random_uniform_initializer(-scale, scale, seed),
        "normal": tf.random_normal_initializer(0.0, scale, seed),
        "truncated": tf.truncated_normal_initializer(0.0, scale, seed),
        "glorot": tf.glorot_uniform_initializer(seed),
    }[kind]


@contextmanager
def _seeded(graph: tf.Graph, seed: int | None) -> Iterator[None]:
    before, graph.seed = graph.seed, seed
    try:
        yield
    finally:
        graph.seed = before


def _make_dropout_repeatable(ops: list[tf.Operation], seed: int, step: tf.Variable) -> None:
    """`tf.nn.dropout` draws from a state that no checkpoint holds. This noise follows the step."""
    draws = [op for op in ops if op.type == "RandomUniform" and op.inputs[0].op.type != "Const"]
    for number, draw in enumerate(draws):  # Initializers have a constant shape, and are left out.
        key = tf.stack([tf.constant(seed + (number << 31), tf.int64), tf.cast(step, tf.int64)])
        # Reflected within [0, 1), so that a feature is kept where its draw is below keep_prob.
        noise = (1 - 2**-24) - tf.random.stateless_uniform(draw.inputs[0], key)
        for reader in draw.outputs[0].consumers():
            reader._update_input([t.op for t in reader.inputs].index(draw), noise)
