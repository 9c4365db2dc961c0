"""The word vectors of a spaCy model, read without loading its pipeline."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, is_dir, unreadable


def open_spacy_vectors(model: str) -> tuple[Iterator[tuple[str, int]], Callable[[int], np.ndarray]]:
    """Each word with its row, frequent words first, and the function that fetches a row."""
    try:
        from spacy.strings import StringStore
        from srsly import read_msgpack
    except ImportError as error:
        raise TextCNNError("Vectors from a spaCy model need spaCy: pip install spacy") from error

    folder = _vocab_folder(model)
    try:
        rows = read_msgpack(folder / "key2row")  # Several words may share a row.
        strings = StringStore().from_disk(folder / "strings.json")
        table = np.load(folder / "vectors", mmap_mode="r") if rows else None
    except PermissionError as error:
        raise unreadable(error.filename, error) from None
    except (OSError, ValueError, EOFError) as error:
        raise TextCNNError(f"The vectors in {folder} are damaged. Install them again.") from error
    if table is None:
        raise TextCNNError(
            f"The spaCy model {model} has no table of word vectors. "
            "Use one that has, such as en_core_web_lg."
        )
    entries = ((strings[key], row) for key, row in rows.items() if key in strings)
    return entries, lambda row: np.array(table[row], np.float32)


def _vocab_folder(model: str) -> Path:
    """`model` is a folder or an installed package, which keeps its data one level down."""
    root = Path(model)
    if not is_dir(root):
        package = find_spec(model) if model.isidentifier() else None
        if package is None or package.origin is None:
            raise TextCNNError(
                f"The spaCy model {model} is not installed: python -m spacy download {model}"
            )
        root = Path(package.origin).parent
    for found in (*root.glob("vocab/key2row"), *sorted(root.glob("*/vocab/key2row"))):
        return found.parent
    for folder in (root, *root.glob("*/"), *root.glob("*/vocab")):
        check_readable(folder)
    raise TextCNNError(f"{model} is not a spaCy model. Name a model, or a file of word vectors.")
