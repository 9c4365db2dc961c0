"""Lines that carry their labels: fastText's, brightmart's and `1 text`."""

import re
from collections.abc import Iterable, Iterator

from textcnn_v1.data.formats.columns import FEW_ROWS
from textcnn_v1.data.formats.table import Row, Table, cell

MARK = re.compile(r"__label__(?<![^\s,]__label__)(\S*?),?(?:\s+|$|(?=__label__))")
_NUMBER = re.compile(r"[-+]?\d+(\.0)?")
_NUMBERED = "a label, a space, the text"


def fasttext_rows(table: Table, lines: Iterable[str], head: list[str]) -> Iterator[Row]:
    """In brightmart's lines one mark follows the text, and every word after it is a label."""
    split = [MARK.split(line) for line in head]  # Text, label, text, label, ..., text.
    tails = [word for p in split if len(p) == 3 and p[0].strip() for word in p[2].split()]
    marked = {label for pieces in split for label in pieces[1::2]}
    likely = sum(word in marked or word.lstrip("-").isdecimal() for word in tails)
    if table.options.label_separator is None and tails and 2 * likely < len(tails):
        raise table.error(
            "words follow both the text and its __label__. Pass --label-separator space if they "
            "are more labels, and --label-separator none if they are more text."
        )
    comma = all(re.match(r"\s*__label__\S*\s*,", line) for line in head)
    table.form = "brightmart's lines" if tails else "fastText"
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            pieces = MARK.split(line)
            labels = pieces[1::2]
            if len(pieces) == 3 and pieces[0].strip() and table.options.label_separator != "":
                labels, pieces = f"{pieces[1]} {pieces[2]}".split(), pieces[:1]
            text = "".join(p.removeprefix(",") if comma else p for p in pieces[::2]).strip()
            yield number, [text, cell(labels) if len(labels) > 1 else "".join(labels)]


def is_numbered(table: Table, head: list[str]) -> bool:
    """Whether the lines start with a label's number. A text may start with a number too."""
    numbers = list(filter(_NUMBER.fullmatch, (line.split(maxsplit=1)[0] for line in head)))
    if 2 * len(numbers) <= max(len(head), 2):
        return False
    repeats = 2 * len(set(numbers)) <= len(numbers)
    if table.labelled or table.options.remembered.get("form") == _NUMBERED:
        return repeats or len(numbers) == len(head) <= FEW_ROWS
    if repeats or set(numbers) <= set(table.options.known_labels):
        raise table.error(
            "the lines start with numbers. Pass --separator space if those are labels, and "
            "--separator none if they are part of the texts."
        )
    return False


def numbered_rows(table: Table, lines: Iterable[str]) -> Iterator[Row]:
    table.form = _NUMBERED
    for number, line in enumerate(lines, 1):
        if words := line.strip().split(maxsplit=1):
            if table.options.separator or _NUMBER.fullmatch(words[0]):
                yield number, ["".join(words[1:]), words[0]]
            else:
                yield number, [line.strip(), ""]
