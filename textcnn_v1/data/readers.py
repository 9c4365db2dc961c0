"""Files and folders become tables, and tables become examples, or texts to label."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any

from textcnn_v1.data.examples import Columns, Dataset, Examples, Record
from textcnn_v1.data.formats.columns import LABEL_NAMES, PLURAL_NAMES, choose_columns, plain
from textcnn_v1.data.formats.folders import Source, find_sources, labels_of_files
from textcnn_v1.data.formats.labels import FLAGS, LabelBook, Names, label_name
from textcnn_v1.data.formats.lines import read_lines
from textcnn_v1.data.formats.opening import open_table
from textcnn_v1.data.formats.table import LINES, NotText, ReadOptions, Table
from textcnn_v1.errors import TextCNNError

NO_OPTIONS = ReadOptions()
_SPLIT = "Pass --label-separator with the character between them, or none if it is one label."
_UNLABELLED = (
    "its lines have no labels. Name a file of labels with --labels-from, or pass --separator with "
    "what stands between label and text (space, if the label is the first word). Or give a plain "
    "file for each label; with a folder for each, give their parent folder."
)


def read_records(
    path: Path | None, options: ReadOptions = NO_OPTIONS, header: list[str] | None = None
) -> Iterator[tuple[str, Record]]:
    """Stream each row and its text, from a file, a folder or, for None, standard input.
    `header` is filled with the columns' names, which a table without rows has too."""
    for source in find_sources([path]) if path else [None]:
        table = _open(source, options, labelled=False)
        if header is not None:
            header[:] = table.names
        for _, cells, text in _texts(table, choose_columns(table)[0]):
            yield text, (table.names, cells)


def read_dataset(
    paths: Sequence[Path], options: ReadOptions = NO_OPTIONS, keep_records: bool = False
) -> Dataset:
    """The examples of each part, in the order given."""
    sources = list(find_sources(paths))
    if options.labels_from and len(options.labels_from) != len(sources):
        raise TextCNNError(f"Give --labels-from once for each data file: {len(sources)} in all.")
    parts = defaultdict[str, Examples](lambda: Examples([], [], [] if keep_records else None))
    book, files, plain_files = LabelBook(_SPLIT), [], dict[Source, Examples]()
    read: dict[str, Columns] = {}
    for i, name in enumerate(labels_of_files(sources)):
        source, labels_from = sources[i], options.labels_from[i] if options.labels_from else None
        table = _open(source, options, labelled=not labels_from)
        if is_plain := table.form == LINES and not labels_from:
            if plain(name) in ("", "train") or plain(name).split()[-1] in ("label", "labels"):
                raise table.error(_UNLABELLED)
            table.names = ["text", "label"]
            table.rows = iter([(n, [line, name]) for n, (line,) in table.rows if line.strip()])
        examples, columns, skipped = _examples(table, labels_from, book, keep_records)
        files.append({"file": table.name, "part": source.part, **columns, "skipped": skipped})
        read.setdefault(source.part, columns)
        parts[source.part].extend(examples)
        plain_files |= {source: examples} if is_plain else {}
        options = replace(options, remembered=options.remembered or columns)
    if plain_files:
        _check_names_are_labels(plain_files, sources, told=options.separator == "")
    first = next(part for part in ("train", "dev", "test") if part in parts)  # Such as test alone.
    train = parts.pop(first)
    return Dataset(train, parts.get("dev"), parts.get("test"), columns=read[first], files=files)


def _open(source: Source | None, options: ReadOptions, labelled: bool) -> Table:
    if not source or not source.documents:
        return open_table(source.path if source else None, options, labelled)

    def cells(file: Path) -> list[str]:
        unlabelled = plain(file.parent.name) in ("unsup", "unlabelled", "unlabeled")
        text = "".join(read_lines(file, options.encoding)).strip()
        return [text, "" if unlabelled else file.parent.name, str(file)]

    names, rows = ["text", "label", "file"], enumerate(map(cells, source.documents), 1)
    return Table(str(source.path), options, labelled, "label folders", "file", names, rows, True)


def _texts(table: Table, columns: list[int]) -> Iterator[tuple[int, list[str], str]]:
    first, more, whole = columns[0], columns[1:], table.form == LINES and not table.labelled
    for number, cells in table.rows:
        text = cells[first] if len(cells) > first else NotText()
        if more:
            text = " ".join(filter(None, (cell.strip() for i in columns for cell in cells[i:][:1])))
        if type(text) is NotText:
            raise table.error(f"needs a string under {table.names[first]!r}.", number)
        yield number, cells, text if whole else text.strip()


def _examples(
    table: Table, labels_from: Path | None, book: LabelBook, keep_records: bool
) -> tuple[Examples, Columns, int]:
    """Also returns the number of rows that were left out."""
    options, (text, label) = table.options, choose_columns(table)
    texts, rows, records = [], [], []  # A row's label is known by the first row that has it.
    first: dict[Any, int] = {}
    get, width = itemgetter(*label or text), max(label, default=0)
    for number, cells, words in _texts(table, text):
        texts.append(words)
        if not labels_from:
            cell = get(cells if len(cells) > width else cells + [""] * width)
            rows.append(first.setdefault(cell, number))
        if keep_records:
            records.append((table.names, cells))
    place = table.place
    if labels_from:
        rows = [first.setdefault(c, n) for n, c in _parallel(labels_from, table, texts)]
        label, place = [], replace(table, name=str(labels_from), unit="line").place
    separator = options.label_separator
    if separator is None:
        separator = options.remembered.get("label_separator")
    text_names, label_names = (
        [] if table.fixed else [table.names[i] or i + 1 for i in found] for found in (text, label)
    )
    columns = Columns(form=table.form, text=text_names, label=label_names)
    columns["text_chosen"] = bool(text_names and options.chosen("text"))
    columns["label_chosen"] = bool(label_names and options.chosen("label"))
    columns["label_separator"] = separator

    if len(label) > 1:
        names = {cells: _flagged(table, label, cells, n, book) for cells, n in first.items()}
    else:
        if separator is None and plain("".join(map(str, label_names))) in PLURAL_NAMES:
            separator = next((mark for mark in "|;," if any(mark in cell for cell in first)), None)
        names = book.read(first, place, separator)
    by_row = {row: names[cell] for cell, row in first.items()}
    labels: list[Any] = list(map(by_row.__getitem__, rows))
    examples = Examples(texts, labels, records if keep_records else None, table.names)
    if missing := [row for row, found in by_row.items() if found is None]:
        if not options.skip_unlabelled:
            advice = "Add one ([] says that none applies), or pass --skip-unlabelled."
            raise TextCNNError(f"{place(missing[0])} has no label. {advice}")
        examples = examples.take(i for i, found in enumerate(labels) if found is not None)
    if not any(examples.texts):
        cause = "every text is empty" if examples else "there are no examples"
        raise table.error(f"{cause}. Each needs a text and a label.")
    if not all(texts):  # A footer or another stray line must not become a class.
        real = set().union(*compress(examples.labels, examples.texts))
        if name := min(examples.label_set() - real, default=""):
            problem = f"has no text, and no text has its label {name!r}."
            raise TextCNNError(f"{book.places[name]} {problem}")
    return examples, columns, len(texts) - len(examples)


def _parallel(path: Path, table: Table, texts: list[str]) -> list[tuple[int, str]]:
    """Line n labels text n. Blank lines at the end of either file are neither."""
    lines = list(enumerate(read_lines(path, table.options.encoding), 1))
    if lines and any(table.names) and not table.fixed and plain(lines[0][1]) in LABEL_NAMES:
        del lines[0]  # Both files have a header.
    texts[:] = map(str.strip, texts)
    size = max((i + 1 for i, text in enumerate(texts) if text), default=0)
    while len(lines) > size and lines[-1][1].isspace():
        lines.pop()
    del texts[max(size, len(lines)) :]
    if len(lines) != len(texts):
        raise table.error(f"it has {len(texts):,} texts, but {path} has {len(lines):,} labels.")
    return lines


def _flagged(
    table: Table, columns: list[int], cells: Sequence[str], row: int, book: LabelBook
) -> Names | None:
    """The names of the columns that hold a 1."""
    flags = [label_name(cell).lower() for cell in cells]
    if wrong := [cell for cell, flag in zip(cells, flags, strict=True) if flag not in {"", *FLAGS}]:
        raise table.error(f"has {wrong[0]!r:.40} where each --label-column needs 0 or 1.", row)
    names = [" ".join(table.names[i].split()) or str(i + 1) for i in columns]
    chosen = [label_name(name) for name in compress(names, map(FLAGS.get, flags))]
    return book.enter(chosen, table.place(row)) if all(flags) else None


def _check_names_are_labels(found: dict[Source, Examples], every: list[Source], told: bool) -> None:
    """A file's name is its label only among other files of plain lines."""
    first, sizes = next(iter(found)).path, {len(examples) for examples in found.values()}
    labels = {source: examples.labels[0] for source, examples in found.items()}
    if found.keys() != set(every) or len(set(labels.values())) == 1:
        raise TextCNNError(f"{first}: {_UNLABELLED}")
    known = {label for source, label in labels.items() if source.part == "train"}
    if known and (odd := [source.path for source in labels if labels[source] not in known]):
        raise TextCNNError(f"{odd[0]} is named as a part, but lies among labels. Rename it.")
    repeats = {2 * len(set(examples.texts)) <= len(examples) for examples in found.values()}
    places = {(source.part, source.path.parent) for source in found}
    parallel, one_text_each = len(repeats) > len(sizes), len(found) > 2 and sizes == {1}
    if not told and (parallel or one_text_each or len(places) > len(dict(places))):
        raise TextCNNError(
            f"It is not clear that the label of {first} is its name; --separator none says so. "
            "For one folder per label, give their parent folder. For a file of labels, name it "
            "with --labels-from."
        )
