"""Runs a lesson cell by cell. A cell starts with `# %%`, as in jupytext's percent format."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

_MARKER = re.compile(r"^# %%( \[markdown\])?\n", re.MULTILINE)


class Lesson(NamedTuple):
    number: int
    title: str
    path: Path


class Cell(NamedTuple):
    kind: str  # "text" or "code"
    source: str
    output: str = ""

    def markdown(self) -> str:
        if self.kind == "text":
            return self.source
        shown = f"\n\n```text\n{self.output}```" if self.output else ""
        return f"```python\n{self.source}\n```{shown}"


def lessons() -> list[Lesson]:
    paths = sorted(Path(__file__).parent.glob("lesson_*.py"))
    titles = (next(_cells(path)).source.partition("\n")[0].partition(". ")[2] for path in paths)
    return [Lesson(n, *pair) for n, pair in enumerate(zip(titles, paths, strict=True), 1)]


def run(lesson: Lesson) -> Iterator[Cell]:
    """Each cell, with what it printed."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for cell in _cells(lesson.path):
        with redirect_stdout(io.StringIO()) as printed:
            if cell.kind == "code":
                exec(compile(cell.source, lesson.path.name, "exec"), names)
        yield cell._replace(output=printed.getvalue())


def _cells(path: Path) -> Iterator[Cell]:
    parts = _MARKER.split(path.read_text(encoding="utf-8"))[1:]
    for is_text, source in zip(parts[::2], parts[1::2], strict=True):
        if is_text:
            yield Cell("text", re.sub(r"(?m)^# ?", "", source).strip())
        else:
            yield Cell("code", source.strip())
