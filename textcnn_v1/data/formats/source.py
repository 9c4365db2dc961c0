"""What every format is given and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from textcnn_v1.errors import TextCNNError

type Label = str | tuple[str, ...]  # As the file spells it. An empty string is a missing label.
type Row = tuple[int, str, Label]  # Line number, text, label.

HEAD = 1000  # The lines from which a file's layout is told.


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None  # By default UTF-8, with or without a byte-order mark.
    text_column: str | None = None  # A name, or a number from 1.
    label_column: str | None = None


@dataclass
class Source:
    """One file, or standard input, on its way to being read."""

    name: str
    suffix: str
    lines: Iterator[str]
    options: ReadOptions
    labelled: bool  # Whether the caller needs labels.

    def head(self) -> list[str]:
        """The first lines, which stay in `lines`."""
        head = list(islice(self.lines, HEAD))
        self.lines = chain(head, self.lines)
        return head

    def first_line(self) -> str:
        """The first line that is not blank. It stays in `lines`, and no later one is awaited."""
        seen = []
        for line in islice(self.lines, HEAD):
            seen.append(line)
            if not line.isspace():
                break
        self.lines = chain(seen, self.lines)
        return seen[-1] if seen else ""

    def error(self, problem: str) -> TextCNNError:
        return TextCNNError(f"{self.name}: {problem}")
