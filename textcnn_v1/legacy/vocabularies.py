"""Which word list and which labels belong to a legacy model."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from textcnn_v1.bundle import Bundle, numbered
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, checked
from textcnn_v1.legacy import text_rules
from textcnn_v1.legacy.hints import Hints
from textcnn_v1.legacy.word_lists import WordList, read_word_list

log = logging.getLogger(__name__)

_LIST_SUFFIXES = ("", ".txt", ".tsv", ".pik", ".pkl", ".pickle", ".p", ".json", ".vocab", ".dict")
_WORD_FILE = r"(?<!label_)voc?ab|(?<![a-z])(?<!stop.)word(?!.*vec)|tokeni[sz]er|char.?(2|to)|w2i"
_LABEL_FILE = r"^(?!vocab_label).*label|^class(es|.?names?)?\b|class.?(2|to|ind)|2class|categor"


def find_words(nearby: Iterable[list[Path]], size: int, hints: Hints) -> WordList | None:
    """The nearest list of `size` words. If lists were found but none serves, says why."""
    if hints.vocab:
        found = read_word_list(hints.vocab, hints.vocab_encoding)
        return found if hints.id_offset is not None else _sized(found, size, hints.vocab)
    faults = []
    for files in nearby:
        lists = {}
        for file in _named(files, _WORD_FILE):
            try:
                found = read_word_list(file, hints.vocab_encoding)
                lists[file] = _sized(found, size - (hints.id_offset or 0), file)
            except TextCNNError as error:
                faults.append(error)
        if ours := [found for found in lists.values() if found.kind == "ours"]:
            return ours[0]
        if len({tuple(found.words) for found in lists.values()}) > 1:
            listed = ", ".join(map(str, lists))
            raise TextCNNError(f"Several vocabularies fit: {listed}. Choose one with `vocab`.")
        if lists:  # Of equal lists, the one that says most about itself.
            return max(lists.values(), key=lambda found: (len(found.rules), found.kind != "list"))
    if faults:
        raise faults[0]
    return None


def _named(files: list[Path], pattern: str) -> list[Path]:
    lists = (file for file in files if file.suffix.lower() in _LIST_SUFFIXES)
    return [file for file in lists if re.search(pattern, file.name.lower())]


def _sized(found: WordList, size: int, file: Path) -> WordList:
    if len(found.words) < size or any(found.words[size:]):
        raise TextCNNError(
            f"The vocabulary {file} has the wrong size: {len(found.words):,} ids, for "
            f"{size:,} rows of the embedding. Name the right file with `vocab`; if it is this one, "
            "also give `id_offset`, which is added to its ids, or to its lines counted from 0."
        )
    return found._replace(words=found.words[:size])


def with_words(model: Bundle, found: WordList | None, hints: Hints) -> Bundle:
    """With a vocabulary if every text rule is settled. Otherwise the model still takes ids."""
    if not found:
        return model
    if found.kind == "ours":
        vocabulary = checked({**found.rules, "words": found.words}, Vocabulary, found.name)
        if vocabulary.length == model.config.sequence_length:
            return replace(model, vocabulary=vocabulary, rules={})
        found = WordList(found.words, name=found.name)
    rules = text_rules.settle(model, found, hints)
    if question := text_rules.question(rules):
        return replace(model, vocabulary=None, vocabulary_fault=question, rules=rules)
    vocabulary = text_rules.vocabulary(model, found, rules, hints)
    return replace(model, vocabulary=vocabulary, rules=rules)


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
        names = _given_labels(hints.labels, count, hints.vocab_encoding)
        if len(names) != count or len(set(names)) != count:
            given = len(names) if len(names) != count else len(set(names))
            raise TextCNNError(f"`labels` needs {count:,} different names, not {given:,}.")
        return names
    if found and found.labels and len(set(found.labels)) == len(found.labels) == count:
        return tuple(found.labels)
    for files in nearby:
        lists = {}
        for file in _named(files, _LABEL_FILE):
            check_readable(file)
            with suppress(TextCNNError):
                names = _read_labels(file, hints.vocab_encoding)
                if len(names) == len(set(names)) == count:
                    lists[names] = file
        if len(lists) > 1:
            listed = ", ".join(map(str, lists.values()))
            log.warning(f"Several lists of labels fit: {listed}. Choose one with `labels`.")
            break
        if lists:
            return lists.popitem()[0]
    return ()


def _read_labels(file: Path, encoding: str | None) -> tuple[str, ...]:
    """Blank lines do not count. An id that a map leaves out is its own name."""
    found = read_word_list(file, encoding)
    if cells := next((name for name in found.words if "\t" in name), None):
        raise TextCNNError(f"{file} has {cells!r:.40}, which is not a label and its id.")
    words = filter(None, found.words) if found.kind == "list" else found.words
    return tuple(name or str(i) for i, name in enumerate(words))


def _given_labels(given: str | Sequence[str], count: int, encoding: str | None) -> tuple[str, ...]:
    if not isinstance(given, str):
        return tuple(map(str, given))
    if os.path.isfile(given) or (count > 1 and "," not in given):
        return _read_labels(Path(given), encoding)
    return tuple(name.strip() for name in given.split(","))
