"""The files in which legacy runs keep their words and labels."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from textcnn_v1.data.formats.lines import read_lines
from textcnn_v1.errors import TextCNNError
from textcnn_v1.legacy.discovery import refuse_pointer
from textcnn_v1.legacy.pickles import PROCESSOR_RULES, Inert, is_standard_tokenizer, read_pickle
from textcnn_v1.limits import MAX_VOCABULARY

MOST_BYTES = 500_000_000
FEWEST_COUNTED = 20  # Fewer lines that all end in a number may be names such as "Windows 10".
# Protocol 2 and later; then protocol 0 of an object, a tuple of dicts, a dict and a list.
_PICKLE_STARTS = tuple(b"\x80" + bytes([n]) for n in range(2, 6))
_PICKLE_STARTS += (b"ccopy_reg", b"((dp", b"(dp", b"(}q", b"(lp")
_NUMBER_AFTER = re.compile(r"(?P<word>.*?)(?:^|[\t ,;]{1,40})(?P<number>\d{1,12})")
_NUMBER_BEFORE = re.compile(r"(?P<number>\d{1,12})[\t ,;]+(?P<word>.*)")


class WordList(NamedTuple):
    words: list[str]  # In id order; "" where an id has no word.
    kind: str = "list"  # Or "map", "processor", "keras", "ours".
    length: int | None = None
    labels: list[str] | None = None
    rules: Mapping[str, Any] = {}  # What the file states, as in `Hints`; ours, as in `Vocabulary`.
    name: str = ""  # Of the file.


def read_word_list(path: Path, encoding: str | None) -> WordList:
    refuse_pointer(path)
    if path.stat().st_size > MOST_BYTES:
        raise TextCNNError(f"{path} is too large for a vocabulary: the limit is 500 MB.")
    with open(path, "rb") as file:
        is_pickle = file.read(16).startswith(_PICKLE_STARTS)
    if is_pickle or path.suffix.lower() in (".pik", ".pkl", ".pickle"):
        value = read_pickle(path)
    elif path.suffix.lower() == ".json":
        value = _parse_json("\n".join(_read_list(path, encoding)), path)
    else:
        value = _without_numbers(_read_list(path, encoding))
    try:
        return _interpret(value)._replace(name=path.name)
    except AttributeError, LookupError, TypeError, ValueError, RecursionError:
        raise TextCNNError(f"{path} holds no list of a kind that we know.") from None


def _parse_json(text: str, path: Path) -> Any:
    try:
        value = json.loads(text)
        return json.loads(value) if isinstance(value, str) else value  # json.dump(t.to_json())
    except (ValueError, RecursionError) as error:
        raise TextCNNError(f"{path} is damaged: {error}.") from None


def _read_list(path: Path, encoding: str | None) -> list[str]:
    """One entry a line. A blank line keeps its place: it was a space or a line end."""
    try:
        return [line.strip() for line in read_lines(path, encoding)]
    except TextCNNError as error:
        advice = str(error).replace("--encoding", "`vocab_encoding`")
        raise TextCNNError(advice.replace("often cp1252", "often gbk, cp1252")) from None


def _without_numbers(lines: list[str]) -> list[str] | dict[str, int]:
    """Each line may have an id before or after its word, or a count after it."""
    filled = list(filter(None, lines))
    for pattern in (_NUMBER_AFTER, _NUMBER_BEFORE):
        matches = takewhile(bool, map(pattern.fullmatch, filled))
        pairs = [(match["word"], int(match["number"])) for match in matches if match]
        # In "class 1", "class 2", the number is a part of the name.
        if len(pairs) == len(filled) and 2 * len(dict(pairs)) > len(pairs) + 1:
            if sorted(n for _, n in pairs) in (list(range(i, i + len(pairs))) for i in (0, 1)):
                return dict(pairs)
            if len(pairs) >= FEWEST_COUNTED and pattern is _NUMBER_AFTER:
                return [word for word, _ in pairs]
    return lines


def _interpret(value: Any) -> WordList:
    if isinstance(value, Inert):
        state = vars(value)
        return _keras(state) if "word_index" in state else _processor(state)
    if isinstance(value, dict):
        if value.get("class_name") == "Tokenizer":
            state = value["config"]
            return _keras(state | {"word_index": json.loads(state["word_index"])})
        if isinstance(value.get("words"), list):
            words = _names(value.pop("words"))
            return WordList(words, "ours", rules=value) if "pad_front" in value else WordList(words)
        return WordList(_in_id_order(value), "map")
    if not isinstance(value, list | tuple):
        raise TypeError("This is no list.")
    if not all(isinstance(item, dict) for item in value) or not value:
        return WordList(_names(value))
    # brightmart's: the words, and perhaps the labels, each perhaps followed by its inverse.
    words, second = value[0], value[len(value) // 2]
    is_labels = second not in (words, {i: word for word, i in words.items()})
    return WordList(_in_id_order(words), "map", labels=_in_id_order(second) if is_labels else None)


def _processor(state: dict[str, Any]) -> WordList:
    words = _in_id_order(vars(state["vocabulary_"])["_mapping"])
    kind = "processor" if is_standard_tokenizer(state["_tokenizer"]) else "map"
    return WordList(words, kind, int(state["max_document_length"]), rules=PROCESSOR_RULES)


def _keras(state: dict[str, Any]) -> WordList:
    """A Keras Tokenizer, which treats the words from `num_words` on as unknown."""
    index, most = state["word_index"], state.get("num_words") or state.get("nb_words")
    rules: dict[str, Any] = {"unknown_id": index.get(state.get("oov_token"), "drop")}
    if state["char_level"]:
        rules |= {"tokenizer": "characters"}
    elif state["split"] == " " and not state.get("analyzer"):
        rules |= {"tokenizer": "keras", "split_at": "".join(state["filters"])}
    rules["case"] = "lower" if state["lower"] else "keep"
    words = _in_id_order(index)
    if most and 0 < most <= MAX_VOCABULARY:
        words = (words + [""] * most)[:most]
    return WordList(words, "keras", rules=rules)


def _in_id_order(table: dict[Any, Any]) -> list[str]:
    """`table` maps words to ids, or ids to words."""
    pairs = list(table.items())
    if all(type(i) is int for _, i in pairs) or not all(str(key).isdecimal() for key in table):
        pairs = [(i, word) for word, i in pairs]
    words = {int(str(i).removesuffix(".0")): word for i, word in pairs}
    if len(words) < len(pairs) or not 0 <= min(words) <= max(words) < 2 * len(words) + 10:
        raise ValueError("These are not ids.")
    return _names([words.get(i, "") for i in range(max(words) + 1)])


def _names(items: Sequence[Any]) -> list[str]:
    if not all(isinstance(item, str | int) for item in items):
        raise TypeError("These are not words.")
    return list(map(str, items))
