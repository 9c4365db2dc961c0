"""fastText's lines, in which each word that starts with `__label__` is a label."""

import re
from collections.abc import Iterator

from textcnn_v1.data.formats.source import Row, Source

# The look-behind comes second because a pattern that starts with plain text is found faster.
_LABEL = re.compile(r"__label__(?<!\S__label__)(\S*)\s*")


def recognises(source: Source) -> bool:
    return source.suffix != ".csv" and bool(_LABEL.search(source.first_line()))


def read(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines, 1):
        if not line.isspace():
            pieces = _LABEL.split(line)  # Text, label, text, label, ..., text.
            yield number, "".join(pieces[::2]).strip(), tuple(pieces[1::2]) or ""
