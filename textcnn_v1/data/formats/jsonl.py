"""JSON Lines: one object a line, whose keys play the part of columns."""

import json
from collections.abc import Iterator
from typing import Any

from textcnn_v1.data.formats.columns import choose_columns, plain
from textcnn_v1.data.formats.labels import label_from_value
from textcnn_v1.data.formats.source import Row, Source


def recognises(source: Source) -> bool:
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return True
    line = source.first_line()
    return line.lstrip().startswith("{") and bool(_parse(line))


def read(source: Source) -> Iterator[Row]:
    keys: list[str] = []
    for number, line in enumerate(source.lines, 1):
        if line.isspace():
            continue
        record = _parse(line)
        if record is None:
            raise source.error(
                f"line {number} is not a JSON object. Write one whole object on each line, "
                'such as {"text": "I loved it", "label": "good"}.'
            )
        if not keys:
            keys = list(record)
            columns = choose_columns(keys, source)
        text = _value(record, keys[columns.text])
        if isinstance(text, bool) or not isinstance(text, str | int | float):
            raise source.error(f"line {number} needs a string under {keys[columns.text]!r}.")
        label = None if columns.label is None else _value(record, keys[columns.label])
        # JSON can escape half of an emoji, which could be neither printed nor saved.
        text = str(text).encode(errors="replace").decode()
        yield number, text.strip(), label_from_value(label, source, number)


def _parse(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        return None
    return record if isinstance(record, dict) else None


def _value(record: dict[str, Any], key: str) -> Any:
    if key in record:
        return record[key]
    return next((value for name, value in record.items() if plain(name) == plain(key)), None)
