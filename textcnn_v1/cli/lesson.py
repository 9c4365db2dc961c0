"""List the lessons on graph mode, or run one."""

import argparse
import logging

from textcnn_v1.cli import options
from textcnn_v1.cli.output import print_json, say
from textcnn_v1.errors import TextCNNError
from textcnn_v1.lessons import runner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "number", nargs="?", type=options.count, metavar="N", help="the lesson to run"
    )


def run(args: argparse.Namespace) -> None:
    lessons = runner.lessons()
    if args.number is None:
        if args.json:
            print_json(
                [{"number": x.number, "title": x.title, "file": str(x.path)} for x in lessons]
            )
            return
        for lesson in lessons:
            say(f"{lesson.number:>2}  {lesson.title}")
        say()
        say(f"Run one with: textcnn-v1 lesson 1. Their files are in {lessons[0].path.parent}")
        return
    if args.number > len(lessons):
        raise TextCNNError(f"There is no lesson {args.number}. They run from 1 to {len(lessons)}.")
    lesson = lessons[args.number - 1]
    logging.getLogger("textcnn_v1").setLevel(logging.ERROR)  # Notes would break into the text.
    if args.json:
        cells = [cell._asdict() for cell in runner.run(lesson)]
        print_json({"number": lesson.number, "title": lesson.title, "cells": cells})
    else:
        for cell in runner.run(lesson):
            print(cell.markdown(), end="\n\n", flush=True)
