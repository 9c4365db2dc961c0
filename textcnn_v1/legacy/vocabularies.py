"""Which word list belongs to a legacy checkpoint, and how its family turned text into ids."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textcnn_v1.bundle import Bundle, numbered
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, checked
from textcnn_v1.legacy.word_lists import WordList, read_list, read_word_list

_LABEL_FILES = ("labels.txt", "label_set.txt")
_LIST_SUFFIXES = ("", ".txt", ".pik", ".pkl", ".pickle", ".json", ".vocab")


@dataclass(frozen=True)
class Hints:
    """What a user can tell us about a legacy run."""

    vocab: Path | None = None
    labels: str | Sequence[str] | None = None  # Names, "a,b", or a file of names.
    encoding: str | None = None  # Of text lists.


def find_words(nearby: Iterable[list[Path]], size: int, hints: Hints) -> WordList | None:
    """The nearest list of `size` words. If lists were found but none serves, says why."""
    faults = []
    for files in [[hints.vocab]] if hints.vocab else map(_vocabulary_files, nearby):
        lists = {}
        for file in files:
            try:
                lists[file] = _sized(read_word_list(file, hints.encoding), size, file)
            except TextCNNError as error:
                faults.append(error)
        if ours := [found for found in lists.values() if found.rules]:
            return ours[0]
        if len({tuple(found.words) for found in lists.values()}) > 1:
            listed = ", ".join(map(str, lists))
            raise TextCNNError(f"Several vocabularies fit: {listed}. Choose one with `vocab`.")
        if lists:  # Of equal lists, the one that says most about itself.
            return max(lists.values(), key=lambda found: bool(found.pipeline))
    if faults:
        raise faults[0]
    return None


def _vocabulary_files(files: list[Path]) -> list[Path]:
    return [f for f in files if "vocab" in f.name.lower() and f.suffix in _LIST_SUFFIXES]


def _sized(found: WordList, size: int, file: Path) -> WordList:
    if len(found.words) != size:
        raise TextCNNError(
            f"The vocabulary {file} has the wrong size: {len(found.words):,} words, for an "
            f"embedding of {size:,} rows. Name the right file with `vocab`."
        )
    return found


def with_words(model: Bundle, found: WordList | None) -> Bundle:
    try:
        vocabulary = found and _text_rules(found, model.family, model.config.sequence_length)
    except TextCNNError as error:  # The model still takes ids.
        return replace(model, vocabulary=None, vocabulary_fault=str(error))
    return replace(model, vocabulary=vocabulary or model.vocabulary)


def _text_rules(found: WordList, family: str, length: int) -> Vocabulary:
    words, pipeline = found.words, found.pipeline or family
    if found.rules:
        vocabulary = checked({**found.rules, "words": words}, Vocabulary, Path("vocabulary.json"))
        if vocabulary.length == length:
            return vocabulary
    elif pipeline == "britz":
        name = "britz-uncleaned" if _cleaning_erases(words) else "britz"
        return Vocabulary(words, name, length, unknown_id=0)
    elif pipeline == "brightmart":
        return Vocabulary(words, "brightmart", length, words.index("UNK") if "UNK" in words else 1)
    elif pipeline == "gaussic" and sum(len(word) > 1 for word in words) <= 2:
        return Vocabulary(words, "characters", length, unknown_id=None, pad_front=True)
    raise TextCNNError(
        "Nothing tells how this checkpoint's program turned text into ids, so it takes only ids: "
        "model.logits(ids) in Python."
    )


def _cleaning_erases(words: list[str]) -> bool:
    """A vocabulary made after Britz's cleaning has only words that come through it whole."""
    sample, tokens = words[1 :: max(1, len(words) // 2000)], tokenizer("britz")
    lost = sum("".join(tokens(word)) != word for word in sample)
    return lost > len(sample) / 100


def with_labels(
    model: Bundle, nearby: Iterable[list[Path]], found: WordList | None, hints: Hints
) -> Bundle:
    """The user's names, else the run's own, else column numbers."""
    count = model.config.num_classes
    names = _find_labels(nearby, found, count, hints)
    return replace(model, labels=names or numbered(count), named=bool(names))


def _find_labels(
    nearby: Iterable[list[Path]], found: WordList | None, count: int, hints: Hints
) -> tuple[str, ...]:
    if hints.labels is not None:
        names = _given_labels(hints.labels, count, hints.encoding)
        if len(names) != count or len(set(names)) != count:
            raise TextCNNError(
                f"`labels` needs {count:,} different names, not {len(set(names)):,}."
            )
        return names
    if found and found.labels and len(set(found.labels)) == count:
        return tuple(found.labels)
    for file in (f for files in nearby for f in files if f.name in _LABEL_FILES):
        check_readable(file)
        try:
            names = tuple(filter(None, read_list(file, hints.encoding)))
        except TextCNNError:
            continue
        if len(names) == len(set(names)) == count:
            return names
    return ()


def _given_labels(given: str | Sequence[str], count: int, encoding: str | None) -> tuple[str, ...]:
    if not isinstance(given, str):
        return tuple(map(str, given))
    if os.path.isfile(given) or (count > 1 and "," not in given):
        return tuple(filter(None, read_list(Path(given), encoding)))
    return tuple(name.strip() for name in given.split(","))
