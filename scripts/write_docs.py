#!/usr/bin/env python
"""Rewrites what the docs take from real runs, so that no figure or transcript is typed.

    scripts/write_docs.py              the lessons' pages, pictures and notebooks
    scripts/write_docs.py PAGE [TEXT]  that page's generated blocks, or those that contain TEXT

A `console` block gets the output of its `$` lines. They run one after another in a scratch
folder. The lines between `<!-- output of: COMMAND -->` and `<!-- end -->` get that command's.
"""

import re
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import jupytext

from textcnn_v1.cli.main import main
from textcnn_v1.lessons.runner import lessons

ROOT = Path(__file__).resolve().parents[1]
CONSOLE = re.compile(r"(?ms)^(```console\n)(.*?)^(```)$")
OUTPUT = re.compile(r"(?ms)^(<!-- output of: ([^\n]*) -->\n).*?^(<!-- end -->)$")
CHECK = "\n# %%\nfrom textcnn_v1.lessons.checks import check\n\ncheck({}, globals())\n"


def output_of(command: str, folder: Path | str) -> str:
    print(command, file=sys.stderr)
    done = subprocess.run(command, shell=True, cwd=folder, stdout=subprocess.PIPE, text=True)
    if done.returncode and " compare " not in command:
        sys.exit(f"That failed with status {done.returncode}.")
    return done.stdout


def write_lessons() -> None:
    for picture in Path("pictures").glob("*.svg"):
        picture.unlink()
    for lesson in lessons():
        page = Path(f"{lesson.number:02}.md")
        with page.open("w", encoding="utf-8") as file, redirect_stdout(file):
            if main(["lesson", str(lesson.number), "--pictures", "pictures"]):
                sys.exit(f"Lesson {lesson.number} failed.")
        source = lesson.path.read_text(encoding="utf-8") + CHECK.format(lesson.number)
        notebook = jupytext.reads(source, "py:percent")
        notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        for number, cell in enumerate(notebook.cells):
            cell.id = str(number)  # Random ones would change the file each time.
        jupytext.write(notebook, page.with_suffix(".ipynb"))


def write_page(page: Path, only: str = "") -> None:
    def table(match: re.Match[str]) -> str:
        return (
            f"{match[1]}\n{output_of(match[2], ROOT)}\n{match[3]}" if only in match[2] else match[0]
        )

    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("docs", "tests"):
            Path(scratch, folder).symlink_to(ROOT / folder)

        def transcript(match: re.Match[str]) -> str:
            commands = re.findall(r"(?m)^\$ (.*)", match[2])
            return (
                match[1] + "".join(f"$ {c}\n{output_of(c, scratch)}" for c in commands) + match[3]
            )

        text = page.read_text(encoding="utf-8")
        text = OUTPUT.sub(table, text if only else CONSOLE.sub(transcript, text))
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:]:
        write_page(Path(sys.argv[1]), *sys.argv[2:3])
    else:
        with chdir(ROOT / "docs/lessons"):
            write_lessons()
