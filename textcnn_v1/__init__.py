"""TextCNN on TensorFlow's graph mode.

The names below are imported on first use, so that `textcnn-v1 --help` need not wait for
TensorFlow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcnn_v1.errors import TextCNNError, check_tensorflow

if TYPE_CHECKING:
    from textcnn_v1.api import load, train
    from textcnn_v1.classifier import Classifier
    from textcnn_v1.estimator import TextCNNClassifier
    from textcnn_v1.model import TextCNN

__version__ = "0.3.0"
__all__ = ["Classifier", "TextCNN", "TextCNNClassifier", "TextCNNError", "load", "train"]

_MODULES = {
    "load": "api",
    "train": "api",
    "Classifier": "classifier",
    "TextCNNClassifier": "estimator",
    "TextCNN": "model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("TextCNN", "TextCNNClassifier"):
        check_tensorflow(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
