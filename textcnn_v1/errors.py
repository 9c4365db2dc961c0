"""The one exception that users are meant to see, and the checks that every layer shares."""

import re
import sys
from importlib.util import find_spec

EXPORT_ONCE = "Export it once where TensorFlow is (textcnn-v1 export), and open the export here."


class TextCNNError(ValueError):
    """A problem that the user can fix. The message says what it is and how.

    It names an option as Python spells it, in backticks; the command line shows that as a flag.
    """


def require(owner: object, setting: str, holds: bool, what: str) -> None:
    if not holds:
        raise TextCNNError(f"`{setting}` must be {what}, not {getattr(owner, setting)!r}.")


def cause_of(error: Exception) -> str:
    """One line that says what went wrong. TensorFlow buries it between stack traces."""
    text = getattr(error, "strerror", None) or getattr(error, "message", None) or str(error)
    before_node = re.search(r"(\S.*)\n\s*\[\[", text)
    return (before_node[1] if before_node else text.strip().partition("\n")[0])[:300]


def check_tensorflow(work: str, way_out: str = "") -> None:
    """Call this before importing TensorFlow, which prediction does without."""
    if "tensorflow" in sys.modules:
        return
    from importlib.metadata import version  # `--help` need not wait for it.

    if not find_spec("tensorflow"):
        cause = "which is not installed. Run: pip install tensorflow."
        if sys.version_info >= (3, 15):
            cause = "which has no build for Python 3.15 yet, so it needs Python 3.14."
        raise TextCNNError(f"{work} needs TensorFlow, {cause} {way_out}".strip())
    # setup.py has the same bound, but a later `pip install` can override that one.
    if tuple(map(int, (numpy := version("numpy")).split(".")[:2])) >= (2, 6):
        raise TextCNNError(
            f"TensorFlow cannot be imported beside NumPy {numpy}, which this environment has. "
            'Run: pip install "numpy<2.6"'
        )
