"""Running a lesson's check on a student's work."""

import inspect
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textcnn_v1.errors import cause_of
from textcnn_v1.lessons import answers
from textcnn_v1.lessons.checks import capstones, exercises
from textcnn_v1.lessons.checks.tools import Wrong


def check(number: int, work: dict[str, Any]) -> bool:
    """Say whether the functions in `work`, such as `globals()`, solve that lesson's exercise."""
    right, message = judge(number, work)
    print(message)
    return right


def judge(number: int, work: dict[str, Any] | Path) -> tuple[bool, str]:
    """Whether it is right, and a message. A file is run first."""
    names = work if isinstance(work, dict) else {"__name__": "exercise", "__file__": str(work)}
    try:
        if isinstance(work, Path):
            exec(compile(work.read_bytes(), work, "exec"), names)
        functions = (names.get(name, partial(_missing, name)) for name in _wanted(number))
        remark = _checker(number)(*functions)
    except Wrong as error:
        return False, f"Not yet: {error}"
    except SystemExit:
        return False, "Not yet: the file ends the program before it can be checked."
    except Exception as error:
        own = (f for f, _ in traceback.walk_tb(error.__traceback__) if f.f_globals is names)
        where = "".join(f"in {f.f_code.co_name}, line {f.f_lineno}: " for f in list(own)[-1:])
        if isinstance(error, NotImplementedError):
            return False, f"Not yet: {where}this is still to be written."
        return False, f"Not yet: {where}{type(error).__name__}: {cause_of(error)}"
    return True, f"Right. {remark or ''}".strip()


def answer(number: int) -> str:
    return "\n\n".join(inspect.getsource(getattr(answers, name)) for name in _wanted(number))


def _checker(number: int) -> Callable[..., str | None]:
    return (vars(exercises) | vars(capstones))[f"lesson_{number}"]


def _wanted(number: int) -> list[str]:
    return list(inspect.signature(_checker(number)).parameters)


def _missing(name: str, *_: Any) -> None:
    """Stands in for a function, so that those before it are still checked."""
    raise Wrong(f"the next thing to write is the function {name}.")
