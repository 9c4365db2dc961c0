"""What has to hold before TensorFlow is imported."""

from textcnn_v1.errors import TextCNNError


def check_numpy() -> None:
    """setup.py has the same bound, but a later `pip install` can override that one."""
    import numpy as np

    if tuple(map(int, np.__version__.split(".")[:2])) >= (2, 6):
        raise TextCNNError(
            f"TensorFlow cannot be imported beside NumPy {np.__version__}, which this environment "
            'has. Run: pip install "numpy<2.6"'
        )
