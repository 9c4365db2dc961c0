"""onnxruntime, on our own export."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from contender_ours import trained

from textcnn_v1.export import export

BATCH = 256


def predictor(work: dict, _: str) -> Callable[[np.ndarray], np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        export(trained(work, "fast", 1), "onnx", Path(folder))
        session = onnxruntime.InferenceSession(Path(folder, "model.onnx"))

    def predict(ids: np.ndarray) -> np.ndarray:
        batches = (ids[i : i + BATCH] for i in range(0, len(ids), BATCH))
        return np.concatenate([session.run(["logits"], {"ids": batch})[0] for batch in batches])

    return predict
