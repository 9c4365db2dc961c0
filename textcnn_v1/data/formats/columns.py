"""Which columns of a table hold the text, and which the label."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from textcnn_v1.data.formats.labels import FLAGS, label_name
from textcnn_v1.data.formats.table import ReadOptions, Table

# The first name of each kind wins over the others.
TEXT_NAMES = (
    "text", "texts", "sentence", "review", "comment", "content", "message", "body", "tweet",
    "document", "question", "phrase", "utterance", "review text", "comment text",
)  # fmt: skip
PLURAL_NAMES = ("labels", "tags", "categories", "classes", "topics", "genres")
LABEL_NAMES = (
    "label", "class", "category", "target", "sentiment", "polarity", "intent", "topic", "tag",
    "genre", *PLURAL_NAMES,
)  # fmt: skip
ID_NAMES = ("id", "idx", "index", "#", "index level 0")
FEW_ROWS = 20  # Too few to expect that each label repeats.


def plain(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    name = " ".join(name[:1000].replace("_", " ").split()).casefold()
    return "" if name.startswith("unnamed: ") else name  # As pandas calls a column without one.


def expected_names(options: ReadOptions) -> set[str]:
    """Those that the options give, and those of training."""
    earlier = [*options.remembered.get("text", ()), *options.remembered.get("label", ())]
    names = map(str, [*options.text_column, *options.label_column, *earlier])
    return {plain(name) for name in names if not name.isdecimal()} - {""}


def is_header(cells: list[str], options: ReadOptions) -> bool:
    """Whether the cells name a text column and also a label or an id."""
    names, mine = set(map(plain, cells[:1000])), expected_names(options)
    texts, others = names & {*TEXT_NAMES, *mine}, names & {*LABEL_NAMES, *ID_NAMES, *mine}
    return bool(texts and others and len(texts | others) > 1) or cells[:2] == ["", "text"]


def choose_columns(table: Table) -> tuple[list[int], list[int]]:
    """Take those that were chosen, else those with the usual names, else what is left."""
    rows = [cells for _, cells in table.head()]
    names = table.names
    if table.labelled and not rows:
        raise table.error("there are no examples. Each needs a text and a label.")
    if table.fixed or not names:
        return [0], [1]
    text = _chosen(table, "text")
    label = _chosen(table, "label") if table.labelled else []
    text = text or _usual(table, "text", TEXT_NAMES, label)
    label = label or _usual(table, "label", LABEL_NAMES, text)

    columns = zip_longest(names, *rows, fillvalue="")
    values = [list(filter(None, map(str.strip, column[1:]))) for column in columns]
    filled = [i for i, cells in enumerate(values) if cells or not rows or table.live]
    others = [i for i in filled if i not in text + label]
    left = [i for i in others if not (_is_id(names[i]) and any(names))]
    binary = [all(label_name(cell[:50]).lower() in FLAGS for cell in set(v)) for v in values]
    flags = [i for i in left if binary[i]]
    if len(label) == 1 < len(flags) and binary[label[0]] and flags == left:
        # `target` may be one label among several columns of 0 and 1.
        sure = plain(names[label[0]]) in {"label", *expected_names(table.options)}
        label = label if sure or table.options.label_column else []
    elif not label and len(flags) > 1 and len(left) - len(flags) == (not text):
        label = flags
    elif not label and left == others and len(left) == 1 + (not text):
        shorter = min(left, key=lambda i: sum(map(len, values[i])))
        repeats_most = len(set(values[shorter])) == min(len(set(values[i])) for i in left)
        label = [shorter] if repeats_most and _are_labels(table, values[shorter]) else []
    left = [i for i in left if i not in label]
    text = text or (left if len(left) == 1 else [0] * (len(names) == 1))
    if text and not table.labelled:
        return text, []
    if text and label and set(text).isdisjoint(label):
        return text, label
    if len(names) == 1:
        raise table.error("no column of labels was found. Pass --labels-from or --separator.")
    raise table.error(
        f"it is not clear which column is the text{' and which the label' * table.labelled}. "
        f"The columns are {_listed(table)}. Choose by name or by number from 1, with --text-column"
        f"{' and --label-column' * table.labelled}, and repeat the option for several columns."
        + table.whole_lines
    )


def _are_labels(table: Table, cells: list[str]) -> bool:
    """Labels repeat. But so does the `Well` of `Well,it works`, which a text must not lose."""
    distinct = set(cells)
    if table.labelled:
        return len(distinct) <= max(len(cells) // 2, 5)
    known = set(map(label_name, distinct)) <= set(table.options.known_labels)
    return known or (len(distinct) <= len(cells) // 2 and not table.may_be_prose)


def _chosen(table: Table, role: str) -> list[int]:
    found, given = [], getattr(table.options, f"{role}_column")
    for wanted in table.options.chosen(role):
        matches = _matches(table, wanted)
        if given and not matches:
            matches = [i for i in range(len(table.names)) if str(i + 1) == wanted]
        if len(matches) != 1:
            raise table.error(
                f"{'several columns are' if matches else 'no column is'} called {wanted}"
                f"{'' if given else f', which was the {role} in training'}. The columns are "
                f"{_listed(table)}; give --{role}-column a name, or a number from 1."
            )
        found += matches
    return found


def _matches(table: Table, wanted: str | int) -> list[int]:
    """A column without a name is remembered by its number."""
    exact = [i for i, name in enumerate(table.names) if (name or i + 1) == wanted]
    return exact or [i for i, n in enumerate(table.names) if "" != plain(n) == plain(str(wanted))]


def _usual(table: Table, role: str, usual: Sequence[str], taken: list[int]) -> list[int]:
    """Those of training, if the table has them all, or else the only one with a usual name."""
    earlier = [name for name in table.options.remembered.get(role, ()) if isinstance(name, str)]
    found = [i for name in earlier for i in _matches(table, name) if i not in taken]
    if found and len(found) == len(earlier):
        return found
    free = {i: plain(name) for i, name in enumerate(table.names) if i not in taken}
    found = [i for i, name in free.items() if name == usual[0]]
    found = found or [i for i, name in free.items() if name in usual]
    return found if len(found) == 1 else []


def _is_id(name: str) -> bool:
    return plain(name) in ("", *ID_NAMES) or bool(re.search(r"([ _]id|[^A-Z]I[Dd])\s*$", name))


def _listed(table: Table) -> str:
    names = table.names if any(table.names) or not table.head() else table.head()[0][1]
    return ", ".join(f"{name[:40]!r}" for name in names[:30]) + ", ..." * (len(names) > 30)
