"""List the lessons on graph mode, run one, or work on its exercise."""

import argparse
import logging
import sys
from contextlib import redirect_stdout
from pathlib import Path

from textcnn_v1.cli import options
from textcnn_v1.cli.output import print_json, say
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, exists, is_dir, is_file, write_whole
from textcnn_v1.lessons import runner

HOW_TO = """\
```sh
textcnn-v1 lesson {0} --starter exercise_{0}.py  # Writes a file to work in.
textcnn-v1 lesson {0} --check exercise_{0}.py    # Says what is still wrong with it.
textcnn-v1 lesson {0} --answer
```"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status of --check: 0 right, 1 not yet, 2 trouble."
    parser.add_argument(
        "number", nargs="?", type=options.count, metavar="N", help="the lesson to run"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--pictures", type=Path, metavar="DIR", help="save the lesson's pictures there")
    add("--starter", type=Path, metavar="FILE", help="write a file to do the exercise in")
    add("--check", type=Path, metavar="FILE", help="run that file, and say what is wrong")
    add("--answer", action="store_true", help="show a solution to the exercise")


def run(args: argparse.Namespace) -> int:
    lessons = runner.lessons()
    if args.number is None:
        if args.pictures or args.starter or args.check or args.answer:
            raise TextCNNError(f"Name a lesson, from 1 to {len(lessons)}.")
        _list(lessons, args.json)
        return 0
    if args.number > len(lessons):
        raise TextCNNError(f"There is no lesson {args.number}. They run from 1 to {len(lessons)}.")
    lesson = lessons[args.number - 1]
    logging.getLogger("textcnn_v1").setLevel(logging.ERROR)  # Notes would break into the text.
    if args.starter:
        _write_new(args.starter, runner.starter(lesson))
        result = {"file": str(args.starter)}
        text = f"Wrote {args.starter}. Edit it, then check it with --check in place of --starter."
    elif args.check:
        return _check(lesson, args.check, args.json)
    elif args.answer:
        from textcnn_v1.lessons.checks import answer

        text = runner.IMPORTS + answer(lesson.number)
        result = {"answer": text}
    else:
        _show(lesson, args.pictures, args.json)
        return 0
    if args.json:
        print_json({"number": lesson.number, **result})
    else:
        for line in text.splitlines():
            say(line)
    return 0


def _list(lessons: list[runner.Lesson], as_json: bool) -> None:
    if as_json:
        print_json([{"number": x.number, "title": x.title, "file": str(x.path)} for x in lessons])
        return
    for lesson in lessons:
        say(f"{lesson.number:>2}  {lesson.title}")
    say()
    say(f"Run one with: textcnn-v1 lesson 1. Their files are in {lessons[0].path.parent}")


def _show(lesson: runner.Lesson, folder: Path | None, as_json: bool) -> None:
    if folder and exists(folder) and not is_dir(folder):
        raise TextCNNError(f"Cannot save pictures in {folder}: it is not a folder.")
    cells, pictures = [], 0
    for cell in runner.run(lesson):
        cells.append(cell._asdict())
        text = cell.markdown()
        if cell.kind == "picture" and folder:
            pictures += 1
            _write_new(file := folder / f"{lesson.number:02}-{pictures}.svg", cell.output)
            text = f"![{text}]({file.as_posix()})\n\n*{text}*"
        elif cell.kind == "picture":
            text = f"(A picture, which `--pictures DIR` saves. {text})"
        if not as_json:
            print(text, end="\n\n", flush=True)
    if as_json:
        print_json({"number": lesson.number, "title": lesson.title, "cells": cells})
    else:
        print(HOW_TO.format(lesson.number))


def _check(lesson: runner.Lesson, file: Path, as_json: bool) -> int:
    if not is_file(file):
        raise TextCNNError(f"There is no file {file}. --starter writes one.")
    check_readable(file)
    from textcnn_v1.lessons.checks import judge

    with redirect_stdout(sys.stderr if as_json else sys.stdout):  # The file may print.
        right, message = judge(lesson.number, file)
    if as_json:
        print_json({"number": lesson.number, "right": right, "message": message})
    else:
        say(message)
    return int(not right)


def _write_new(path: Path, text: str) -> None:
    if not exists(path):
        write_whole(path, text.encode())
    elif not is_file(path) or path.read_bytes() != text.encode():
        raise TextCNNError(f"{path} exists, and may hold your work. Move it, or name another.")
