"""Stream the entries of word2vec, GloVe and fastText files, gzipped or not, and spaCy models."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, is_dir, unreadable

type Entries = Iterator[tuple[str, bytes]]  # Each word, with its numbers unparsed.
type Parse = Callable[[bytes], np.ndarray]

_CHUNK = 1 << 20
_LONGEST_WORD = 10_000
_GZIP = b"\x1f\x8b"
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_NOT_VECTORS = {  # By their first bytes.
    b"\xba\x16\x4f\x2f": "a fastText model. Use the .vec file that comes with it",
    b"PK\x03\x04": "a zip archive. Unpack it, and name one of its files",
}
_HEADER = re.compile(rb"\s*(\d+)\s+([1-9]\d{0,4})\s*")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


@contextmanager
def open_vector_file(path: Path) -> Iterator[tuple[Entries, Parse]]:
    """The entries, and the function that turns one's bytes into a vector."""
    try:
        with open(path, "rb") as file:
            zipped = file.peek(2).startswith(_GZIP)
            yield _recognise(gzip.GzipFile(fileobj=file) if zipped else file, path)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TextCNNError(f"{path} is cut short or damaged. Get the file again.") from error
    except OSError as error:
        raise unreadable(path, error) from error


def _recognise(file: BufferedIOBase, path: Path) -> tuple[Entries, Parse]:
    first = file.readline(_CHUNK).removeprefix(_BYTE_ORDER_MARK)
    for start, what in _NOT_VECTORS.items():
        if first.startswith(start):
            raise TextCNNError(f"{path} is {what}.")
    header = _HEADER.fullmatch(first)
    if not header:
        if not _is_text_entry(first):
            raise TextCNNError(
                f"{path} is not a word2vec, GloVe or fastText file: its first line should be "
                "a word and its numbers, or the number of words and their size."
            )
        return _text_entries(chain([first], file), len(first.split()) - 1, 1, path), _parse_text
    count, size = map(int, header.groups())
    second = file.readline(_CHUNK)
    if _is_text_entry(second):
        entries = _text_entries(chain([second], file), size, 2, path)
        return _counted(entries, count, path), _parse_text
    return _counted(_binary_entries(second, file, size, path), count, path), _parse_binary


def _is_text_entry(line: bytes) -> bool:
    # Binary numbers can start with a digit and a line end, but hardly with two numbers and one.
    numbers = [field for field in line.split()[1:] if _NUMBER.fullmatch(field)]
    return len(numbers) >= 2 and not _CONTROL_BYTE.search(line)


def _text_entries(lines: Iterator[bytes], size: int, first_line: int, path: Path) -> Entries:
    for number, line in enumerate(lines, first_line):
        line = line.rstrip()
        if line.count(b" ") == size and b"  " not in line:
            word, _, numbers = line.partition(b" ")
        elif line:  # A word with spaces in it, other spacing, or a fault.
            word, *fields = line.rsplit(None, size)
            if len(fields) < size or (b" " in word and _NUMBER.fullmatch(word.split()[-1])):
                raise TextCNNError(
                    f"{path}: line {number} has {len(line.split()) - 1} numbers, not {size}. "
                    "Correct it or, if the file was cut short, get it again."
                )
            numbers = b" ".join(fields)
        else:
            continue
        yield word.decode(errors="replace"), numbers


def _binary_entries(buffer: bytes, file: BufferedIOBase, size: int, path: Path) -> Entries:
    start = 0
    while True:
        space = buffer.find(b" ", start, start + _LONGEST_WORD)
        end = space + 1 + 4 * size
        if space >= 0 and end <= len(buffer):
            word = buffer[start:space].lstrip(b"\n")
            yield word.decode(errors="replace"), buffer[space + 1 : end]
            start = end
        elif len(buffer) - start < _LONGEST_WORD + 4 * size and (more := file.read(_CHUNK)):
            buffer, start = buffer[start:] + more, 0
        elif buffer[start:].strip():
            raise TextCNNError(f"{path} is cut short or damaged. Get the file again.")
        else:
            return


def _counted(entries: Entries, count: int, path: Path) -> Entries:
    found = 0
    for entry in entries:
        found += 1
        yield entry
    if found != count:
        raise TextCNNError(
            f"{path} holds {found:,} vectors, but its first line says {count:,}. "
            "Correct that line or, if the file was cut short, get it again."
        )


def _parse_text(numbers: bytes) -> np.ndarray:
    return np.array(list(map(float, numbers.split())), np.float32)


def _parse_binary(numbers: bytes) -> np.ndarray:
    return np.frombuffer(numbers, "<f4").astype(np.float32)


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
