"""Britz's three data functions, with his signatures and results, for programs that import them.

This file is not installed, since its name is too common. Copy it beside your program.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textcnn_v1.data.formats.lines import read_lines
from textcnn_v1.data.tokens import clean


def clean_str(string: str) -> str:
    return clean(string)


def load_data_and_labels(positive_data_file: str, negative_data_file: str) -> list[Any]:
    """The cleaned lines, positives first, and their labels: [0, 1] is positive."""
    # Cleaning erases all but ASCII, so Latin-1 reads UTF-8 and Windows files alike.
    positive, negative = (
        [clean(line) for line in read_lines(Path(file), "latin-1")]
        for file in (positive_data_file, negative_data_file)
    )
    return [positive + negative, np.repeat([[0, 1], [1, 0]], [len(positive), len(negative)], 0)]


def batch_iter(
    data: Sequence[Any], batch_size: int, num_epochs: int, shuffle: bool = True
) -> Iterator[np.ndarray]:
    """Slices of `data`, the last of an epoch perhaps short. NumPy's global generator shuffles."""
    try:
        rows = np.array(data)
    except ValueError:  # As with list(zip(x, y)), whose two halves differ in length.
        rows = np.array(data, dtype=object)
    for _ in range(num_epochs):
        epoch = rows[np.random.permutation(len(rows))] if shuffle else rows
        for start in range(0, len(rows), batch_size):
            yield epoch[start : start + batch_size]
