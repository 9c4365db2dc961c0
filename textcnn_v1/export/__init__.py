"""Handing a model over: to TensorFlow 1.15, to TensorFlow Serving, or to an ONNX runtime."""

import tempfile
from dataclasses import replace
from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.bundle import OURS, Bundle, Fit
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.export.onnx import write_onnx
from textcnn_v1.export.saver import write_saved_model, write_tf1
from textcnn_v1.files import exists
from textcnn_v1.graph.forms import unedited_literal

WRITERS = {"tf1": write_tf1, "savedmodel": write_saved_model, "onnx": write_onnx}


def export(model: Bundle, kind: str, out: Path) -> None:
    """`kind` is a key of `WRITERS`. The folder appears whole or not at all."""
    if kind not in WRITERS:
        raise TextCNNError(f"There is no format {kind!r}. Choose tf1, savedmodel or onnx.")
    if model.family != OURS and not model.rebuilt:
        if kind == "tf1":  # That needs Britz's names, and a graph that can train.
            model.require_rebuilt("write a tf1 export of")
        assert model.graph is not None
        weights, graph = model.graph.weights or model.weights, replace(model.graph, weights={})
        model = replace(model, weights=weights, graph=graph, fit=Fit.FOREIGN)
    if exists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise TextCNNError(f"{out} already exists. Pass another `out`.")
    if not model.graph or model.graph.weights:  # It has none, or a legacy one with other names.
        model = replace(model, graph=unedited_literal(model.config), fit=Fit.OWN)
    assert model.graph is not None
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export", dir=out.parent) as staging:
        folder = Path(staging, "model")
        try:
            WRITERS[kind](model, model.graph, folder)
        except tf.errors.OpError as error:
            raise TextCNNError(f"Cannot write {out}: {cause_of(error)}") from None
        folder.replace(out)
