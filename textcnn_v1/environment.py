"""What has to hold before TensorFlow is imported."""

from textcnn_v1.errors import TextCNNError


def check_numpy() -> None:
    """setup.py has the same bound, but a later `pip install` can override that one."""
    from importlib.metadata import version  # `--help` need not wait for it.

    numpy = version("numpy")  # Importing NumPy would hold up the answer to a usage error.
    if tuple(map(int, numpy.split(".")[:2])) >= (2, 6):
        raise TextCNNError(
            f"TensorFlow cannot be imported beside NumPy {numpy}, which this environment has. "
            'Run: pip install "numpy<2.6"'
        )
