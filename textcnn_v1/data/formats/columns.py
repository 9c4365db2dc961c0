"""Which column of a table, or key of a JSON object, is the text and which is the label."""

from collections.abc import Sequence
from typing import NamedTuple

from textcnn_v1.data.formats.source import Source
from textcnn_v1.errors import TextCNNError

# The first name of each kind wins over the others.
TEXT_NAMES = (
    "text", "texts", "sentence", "review", "comment", "content", "message", "body", "tweet",
    "document", "question", "phrase", "utterance", "review text", "comment text",
)  # fmt: skip
PLURAL_LABEL_NAMES = ("labels", "tags", "categories", "classes", "topics", "genres")
LABEL_NAMES = (
    "label", "class", "category", "target", "sentiment", "polarity", "intent", "topic", "tag",
    "genre", *PLURAL_LABEL_NAMES,
)  # fmt: skip
ID_NAMES = ("", "id", "idx", "index", "#", "unnamed: 0")


class Columns(NamedTuple):
    text: int
    label: int | None  # None if labels are not needed.


def plain(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(name[:1000].replace("_", " ").split()).casefold()


def choose_columns(names: Sequence[str], source: Source) -> Columns:
    """Take the options, else the usual names, else the only column that is left."""
    options = source.options
    text = given_column(names, options.text_column, source)
    label = given_column(names, options.label_column, source) if source.labelled else None
    if text is None:
        text = _usual(names, TEXT_NAMES, taken=label)
    if label is None:
        label = _usual(names, LABEL_NAMES, taken=text)
    left = [i for i, name in enumerate(names) if i not in (text, label) and not _is_id(name)]
    if text is None and len(left) == 1:
        text = left.pop()
    if text is not None and not source.labelled:
        return Columns(text, None)
    if label is None and len(left) == 1:
        label = left.pop()
    if text is None or label is None or text == label:
        raise unclear(names, source)
    return Columns(text, label)


def given_column(names: Sequence[str], option: str | None, source: Source) -> int | None:
    if option is None:
        return None
    if option.isdecimal() and 1 <= int(option) <= len(names):
        return int(option) - 1
    found = [i for i, name in enumerate(names) if name == option]
    found = found or [i for i, name in enumerate(names) if plain(name) == plain(option)]
    if len(found) != 1:
        raise source.error(
            f"{'several columns are' if found else 'no column is'} called {option}. "
            f"The columns are {_listed(names)}; give a name, or a number from 1."
        )
    return found[0]


def unclear(names: Sequence[str], source: Source) -> TextCNNError:
    if source.labelled:
        return source.error(
            "it is not clear which column is the text and which the label. The columns are "
            f"{_listed(names)}. Choose with --text-column and --label-column, by name or by "
            "number from 1."
        )
    return source.error(
        f"it is not clear which column is the text. The columns are {_listed(names)}. Choose with "
        "--text-column, by name or by number from 1. If each line is one text, use a .txt file."
    )


def _usual(names: Sequence[str], usual: Sequence[str], taken: int | None) -> int | None:
    free = {i: plain(name) for i, name in enumerate(names) if i != taken}
    found = [i for i, name in free.items() if name == usual[0]]
    found = found or [i for i, name in free.items() if name in usual]
    return found[0] if len(found) == 1 else None


def _is_id(name: str) -> bool:
    return plain(name) in ID_NAMES or plain(name).endswith(" id")


def _listed(names: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:37] + "...") for name in names[:30]]
    return ", ".join(shown) + (", ..." if len(names) > 30 else "")
