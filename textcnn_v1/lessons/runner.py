"""Runs a lesson cell by cell. A cell starts with `# %%`, as in jupytext's percent format.

A cell that starts with `show.` stands for the picture or the listing that it gives.
"""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

_MARKER = re.compile(r"^# %%( \[markdown\])?\n", re.MULTILINE)
IMPORTS = "import numpy as np\nimport tensorflow.compat.v1 as tf\n\nimport textcnn_v1\n\n\n"
_STARTER = """\
{task}
#
# To check your work, run this file, or: textcnn-v1 lesson {number} --check THIS_FILE

{code}

if __name__ == "__main__":
    from textcnn_v1.lessons.checks import check

    raise SystemExit(0 if check({number}, globals()) else 1)
"""


class Lesson(NamedTuple):
    number: int
    title: str
    path: Path


class Cell(NamedTuple):
    kind: str  # "text", "code" or "picture"
    source: str  # A picture's is its caption,
    output: str = ""  # and this is its SVG.

    def markdown(self) -> str:
        if self.kind != "code":
            return self.source
        shown = f"\n\n```text\n{self.output}```" if self.output else ""
        return f"```python\n{self.source}\n```{shown}"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """What a notebook shows."""
        return {"image/svg+xml": self.output} if self.output else {"text/markdown": self.source}


def lessons() -> list[Lesson]:
    paths = sorted(Path(__file__).parent.glob("lesson_*.py"))
    titles = (next(_cells(path)).source.partition("\n")[0].partition(". ")[2] for path in paths)
    return [Lesson(n, *pair) for n, pair in enumerate(zip(titles, paths, strict=True), 1)]


def run(lesson: Lesson) -> Iterator[Cell]:
    """Each cell, with what it printed."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for cell in _cells(lesson.path):
        if cell.kind == "text":
            yield cell
        elif cell.source.startswith("show."):
            yield eval(cell.source, names)
        else:
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(cell.source, lesson.path.name, "exec"), names)
            yield cell._replace(output=printed.getvalue())


def starter(lesson: Lesson) -> str:
    """A program with the exercise's task, the code to start from if there is any, and its check."""
    task, *code = dropwhile(lambda c: not c.source.startswith("## Exercise"), _cells(lesson.path))
    text = f"Lesson {lesson.number}. {lesson.title}{task.source.removeprefix('## Exercise')}"
    return _STARTER.format(
        task="\n".join(f"# {line}".rstrip() for line in text.splitlines()),
        code="".join(f"{IMPORTS}{cell.source}\n" for cell in code) or "# Write here.\n",
        number=lesson.number,
    )


def _cells(path: Path) -> Iterator[Cell]:
    parts = _MARKER.split(path.read_text(encoding="utf-8"))[1:]
    for is_text, source in zip(parts[::2], parts[1::2], strict=True):
        if is_text:
            yield Cell("text", re.sub(r"(?m)^# ?", "", source).strip())
        else:
            yield Cell("code", source.strip())
