"""The files in which legacy runs keep their words and labels."""

from pathlib import Path
from typing import Any, NamedTuple

from textcnn_v1.data.formats.lines import read_lines
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import read_json
from textcnn_v1.legacy.discovery import refuse_pointer
from textcnn_v1.legacy.pickles import Inert, read_pickle

MOST_BYTES = 500_000_000
# Protocol 2 and later; then protocol 0 of an object, a tuple of dicts, and a dict.
_PICKLE_STARTS = tuple(b"\x80" + bytes([n]) for n in range(2, 6))
_PICKLE_STARTS += (b"ccopy_reg", b"((dp", b"(dp", b"(}q")


class WordList(NamedTuple):
    words: list[str]
    pipeline: str | None = None  # "britz" or "brightmart", if the kind of file tells.
    length: int | None = None
    labels: list[str] | None = None
    rules: dict[str, Any] | None = None  # The other fields of `Vocabulary`, in our own exports.


def read_word_list(path: Path, encoding: str | None) -> WordList:
    refuse_pointer(path)
    if path.stat().st_size > MOST_BYTES:
        raise TextCNNError(f"{path} is too large for a vocabulary: the limit is 500 MB.")
    with open(path, "rb") as file:
        is_pickle = file.read(16).startswith(_PICKLE_STARTS)
    if not is_pickle and path.suffix not in (".json", ".pik", ".pkl", ".pickle"):
        return WordList(read_list(path, encoding))
    value = read_json(path) if path.suffix == ".json" else read_pickle(path)
    try:
        return _interpret(value)
    except AttributeError, LookupError, TypeError, ValueError:
        raise TextCNNError(f"{path} holds no vocabulary of a kind that we know.") from None


def read_list(path: Path, encoding: str | None) -> list[str]:
    """One entry a line. A blank line keeps its place: it was a space or a line end."""
    try:
        return [line.strip() for line in read_lines(path, encoding)]
    except TextCNNError as error:
        advice = str(error).replace("--encoding", "`vocab_encoding`")
        raise TextCNNError(advice.replace("often cp1252", "often gbk, cp1252")) from None


def _interpret(value: Any) -> WordList:
    if isinstance(value, Inert):
        state = vars(value)
        words = _in_id_order(vars(state["vocabulary_"])["_mapping"])
        return WordList(words, "britz", int(state["max_document_length"]))
    if isinstance(value, tuple):  # brightmart's: words and labels, each perhaps with its inverse.
        words, labels = (_in_id_order(table) for table in value[:: len(value) // 2])
        return WordList(words, "brightmart", labels=labels)
    if isinstance(value.get("words"), list):
        return WordList(list(map(str, value.pop("words"))), rules=value)
    return WordList(_in_id_order(value))


def _in_id_order(index: dict[Any, int]) -> list[str]:
    if sorted(index.values()) != list(range(len(index))):
        raise ValueError("The ids have gaps or repeats.")
    if not all(isinstance(word, str | int) for word in index):
        raise TypeError("These are not words.")
    return [str(word) for word in sorted(index, key=index.__getitem__)]
