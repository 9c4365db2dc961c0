"""Printing: results to standard output, notes to standard error, users' text as plain text."""

import json
import math
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

# Control characters, line separators, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out whatever a terminal would obey or could not encode."""
    if not text.isprintable():
        text = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def say(line: str = "") -> None:
    print(printable(line))


def note(line: str) -> None:
    try:
        print(printable(line), file=sys.stderr, flush=True)
    except BrokenPipeError:  # Nobody reads the notes any more, which is no reason to stop.
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(value: Any) -> None:
    print(json.dumps(_finite(value)))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table, which reads well in a terminal and can be pasted into a page."""
    from tabulate import tabulate

    def cells(row: Sequence[Any]) -> list[str]:
        return [printable(str(cell)).replace("|", "\\|") for cell in row]

    print(tabulate(map(cells, rows), cells(header), "github", disable_numparse=True))
