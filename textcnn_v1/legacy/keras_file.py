"""A Keras 2 model in HDF5, or its weights with the architecture's JSON beside them.

tf-keras runs a Lambda layer's bytecode as it loads one, and imports any module that a config
names. So it is given a checked copy of the architecture, and never the file's own.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.eager.context import eager_mode

from textcnn_v1.arrays import Arrays
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import read_json
from textcnn_v1.graph.pruning import Nodes
from textcnn_v1.legacy.discovery import keras_3_error
from textcnn_v1.legacy.source import Source
from textcnn_v1.limits import MAX_WEIGHTS

_MODELS = ("Sequential", "Model", "Functional")
_LAYERS = """
    InputLayer Embedding Dense Activation ReLU LeakyReLU PReLU ELU ThresholdedReLU Softmax
    Conv1D Conv2D SeparableConv1D SeparableConv2D ZeroPadding1D ZeroPadding2D Cropping1D
    MaxPooling1D MaxPooling2D GlobalMaxPooling1D GlobalMaxPooling2D
    AveragePooling1D AveragePooling2D GlobalAveragePooling1D GlobalAveragePooling2D
    BatchNormalization LayerNormalization Flatten Reshape Permute RepeatVector TimeDistributed
    Concatenate Add Subtract Multiply Average Maximum Minimum Dot ActivityRegularization
    Dropout SpatialDropout1D SpatialDropout2D AlphaDropout GaussianDropout GaussianNoise
""".split()
_ACTIVATIONS = """
    linear relu relu6 leaky_relu elu selu gelu swish silu mish tanh sigmoid hard_sigmoid softmax
    log_softmax softplus softsign exponential
""".split()
# These serve training, or say where to import from.
_DROPPED = ("initializer", "regularizer", "constraint", "module", "registered_name", "_config")


def read(path: Path) -> Source:
    try:
        import h5py
        import tf_keras

        # Not `model.load_weights`, which chooses a format by the file's name.
        from tf_keras.src.saving.legacy.hdf5_format import load_weights_from_hdf5_group
    except ImportError:
        raise TextCNNError(
            'Keras files need an extra. Run: pip install "textcnn-v1[keras]"'
        ) from None
    try:
        # In graph mode, tf-keras changes its classes for the whole process.
        with h5py.File(path) as file, eager_mode(), tf.variable_creator_scope(_within_limits):
            stated = {key: _text(value) for key, value in file.attrs.items()}
            # Its files of weights alone state no version, but have this group.
            if stated.get("keras_version", "").startswith("3") or "vars" in file:
                raise keras_3_error(path)
            config = json.loads(stated.get("model_config", "null")) or _architecture_beside(path)
            model = tf_keras.models.model_from_json(json.dumps(_checked(config, path)))
            if not model.built:
                model.build([None, None])
            load_weights_from_hdf5_group(file.get("model_weights", file), model)
            nodes, weights = _traced(model)
        loss = json.dumps(json.loads(stated.get("training_config", "{}")).get("loss")).lower()
    except TextCNNError, PermissionError:
        raise
    except Exception as error:  # h5py and Keras raise errors of every kind.
        raise TextCNNError(f"{path} is damaged, or no Keras model: {cause_of(error)}") from None
    return Source("Keras file", path, path, nodes, weights, loss)


def _within_limits(create: Callable, **details: Any) -> tf.Variable:
    if (tf.TensorShape(details.get("shape")).num_elements() or 0) > MAX_WEIGHTS:
        raise ValueError("a layer has an absurd shape")
    return create(**details)


def _traced(model: Any) -> tuple[Nodes, Arrays]:
    """The graph of a prediction, with variables where the traced function takes their handles."""
    names = zip(model.inputs, model.input_names, strict=True)
    inputs = [tf.TensorSpec(ids.shape, ids.dtype, name) for ids, name in names]
    predict = tf.function(lambda *ids: model(list(ids), training=False), autograph=False)
    graph = predict.get_concrete_function(*inputs).graph
    graph_def = graph.as_graph_def()
    weights: Arrays = {}
    handles = {handle.ref(): inner.op.name for handle, inner in graph.captures}
    renamed = {}
    for variable in (v for v in model.weights if v.handle.ref() in handles):
        name = variable.name.partition(":")[0]
        name += f"_{len(weights)}" * (name in weights)  # Nested models may repeat a name.
        weights[name], renamed[handles[variable.handle.ref()]] = variable.numpy(), name
    for node in graph_def.node:
        node.input[:] = [renamed.get(tensor, tensor) for tensor in node.input if tensor[0] != "^"]
        if node.name in renamed:
            node.name, node.op = renamed[node.name], "VarHandleOp"
            node.attr["dtype"].type = tf.as_dtype(weights[node.name].dtype).as_datatype_enum
            node.attr["shape"].shape.CopyFrom(tf.TensorShape(weights[node.name].shape).as_proto())
    return Nodes(graph_def), weights


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _architecture_beside(path: Path) -> Any:
    found = {}
    for file in sorted(path.parent.glob("*.json")):
        with suppress(TextCNNError):
            if (config := read_json(file, dict[str, Any])).get("class_name") in _MODELS:
                found[file.stem] = config
    if path.stem in found or len(found) == 1:
        return found.get(path.stem) or found.popitem()[1]
    raise TextCNNError(
        f"{path} holds only weights. Put what model.to_json() gave beside it, as {path.stem}.json."
    )


def _checked(value: Any, path: Path) -> Any:
    """A copy without what only training needs, refused if it names anything but known layers."""
    if isinstance(value, list):
        return [_checked(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: item for key, item in value.items() if not key.endswith(_DROPPED)}
    if isinstance(kept.get("dtype"), dict):  # A policy of mixed precision; the weights are float32.
        kept["dtype"] = "float32"
    kind, activation = kept.get("class_name", "Model"), kept.get("activation") or "linear"
    if kind not in (*_MODELS, *_LAYERS, "__tuple__", "TensorShape"):
        what = f"a {kind!s:.60} layer"
    elif activation not in _ACTIVATIONS and not _is_layer(activation):
        what = f"the activation {activation!s:.60}"
    else:
        return {key: _checked(item, path) for key, item in kept.items()}
    raise TextCNNError(
        f"{path} has {what}. Only the built-in layers of a TextCNN are loaded, since others can "
        "run code."
    )


def _is_layer(activation: Any) -> bool:
    return isinstance(activation, dict) and "class_name" in activation
