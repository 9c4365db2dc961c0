"""The `textcnn-v1` program: chooses the command and turns errors into exit statuses."""

import argparse
import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence

from textcnn_v1 import __version__
from textcnn_v1.cli import (
    compare,
    cv,
    data,
    evaluate,
    explain,
    export,
    inspect,
    lesson,
    predict,
    reproduce,
    train,
)
from textcnn_v1.cli.output import note, silence
from textcnn_v1.errors import TextCNNError, check_tensorflow

COMMANDS = {
    "data": data,
    "train": train,
    "predict": predict,
    "eval": evaluate,
    "explain": explain,
    "inspect": inspect,
    "compare": compare,
    "export": export,
    "cv": cv,
    "reproduce": reproduce,
    "lesson": lesson,
}
WITHOUT_TENSORFLOW = ("data", "predict", "eval", "explain")


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The program's parser, and each command's."""
    parser = argparse.ArgumentParser(
        prog="textcnn-v1",
        description="TextCNN on TensorFlow's graph mode.",
        epilog="Start with: textcnn-v1 train sample --out runs/first",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, suggest_on_error=True
        )
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser, commands.choices


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser, commands = build_parser()
    if not arguments or arguments[0] not in commands:
        parser.parse_args(arguments or ["--help"])
    name = arguments[0]
    args = commands[name].parse_intermixed_args(arguments[1:])  # Options may precede a FILE.

    def work() -> int | None:
        if name not in WITHOUT_TENSORFLOW:
            check_tensorflow(name)
        return COMMANDS[name].run(args)

    return run_program(work)


def _with_flags(message: str) -> str:
    """The package names options as Python spells them: `init_from` is --init-from here."""
    if "`" in message:
        actions = (action for command in build_parser()[1].values() for action in command._actions)
        flags = {
            action.dest: action.option_strings[0] for action in actions if action.option_strings
        }
        return re.sub(r"`(\w+)`", lambda name: flags.get(name[1], name[0]), message)
    return message


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        sys.stdout.flush()  # So that a note follows the results that it is about.
        note(_with_flags(record.getMessage()))


def run_program(work: Callable[[], int | None]) -> int:
    """Run with TensorFlow quiet and our notes on standard error; return the exit status."""
    sys.stderr = sys.stderr or io.StringIO()  # If it is closed, notes must not join the results.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # oneDNN only slows the literal graph, and no log level hides its banner.
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    atexit.register(gc.freeze)  # Or the exit spends over half a second on TensorFlow's objects.
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
    logger = logging.getLogger("textcnn_v1")
    logger.handlers, logger.propagate = [_Notes()], False
    logger.setLevel(logging.INFO)
    try:
        status = work() or 0
        sys.stdout.flush()
        return status
    except TextCNNError as error:
        note(f"error: {_with_flags(str(error))}")
    except BrokenPipeError:  # As in `textcnn-v1 predict ... | head`.
        silence(sys.stdout)
        return 141
    except OSError as error:
        note(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        note("error: There is not enough memory for this.")
    except KeyboardInterrupt:
        return 130
    return 2
