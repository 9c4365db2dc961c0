"""Read users' files and folders, whichever of the formats in `formats/` they have."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

from textcnn_v1.data.examples import Examples
from textcnn_v1.data.formats import fasttext, folders, jsonl, tables
from textcnn_v1.data.formats.labels import LabelBook
from textcnn_v1.data.formats.lines import name_of, read_lines
from textcnn_v1.data.formats.source import ReadOptions, Row, Source
from textcnn_v1.errors import TextCNNError

NO_OPTIONS = ReadOptions()


def read_examples(paths: Sequence[Path], options: ReadOptions = NO_OPTIONS) -> Examples:
    """The labelled texts of all the files and folders, in the order given."""
    examples, book = Examples([], []), LabelBook()
    empty: dict[tuple[str, ...], str] = {}  # Where each label first came without a text.
    for name, rows in _labelled_files(paths, options):
        before = len(examples)
        for line, text, label in rows:
            examples.texts.append(text)
            examples.labels.append(book.names(label, name, line))
            if not text:
                empty.setdefault(examples.labels[-1], f"{name}: line {line}")
        if len(examples) == before:
            raise TextCNNError(f"{name}: there are no examples. Each needs a text and a label.")
        if not any(examples.texts[before:]):
            raise TextCNNError(f"{name}: every text is empty. Is the right column the text?")
    if empty:  # A footer or another stray line must not become a class.
        real = set().union(*compress(examples.labels, examples.texts))
        for names, place in empty.items():
            if stray := sorted(set(names) - real):
                raise TextCNNError(f"{place} has no text, and no text has its label {stray[0]!r}.")
    return examples


def read_texts(path: Path | None, options: ReadOptions = NO_OPTIONS) -> Iterator[str]:
    """Stream the texts of a file, a folder or, for None, standard input. Labels are ignored."""
    if path is not None and (documents := _documents(path)):
        yield from (_whole_text(document, options) for document in documents)
        return
    for file in [None] if path is None else _files(path):
        source = _open(file, options, labelled=False)
        rows = _structured_rows(source)
        if rows is None:
            yield from (line.removesuffix("\n") for line in source.lines)
        else:
            yield from (text for _, text, _ in rows)


def _labelled_files(
    paths: Sequence[Path], options: ReadOptions
) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each file, or of each folder of one folder per label."""
    documents = {path: _documents(path) for path in paths}
    files = [file for path in paths if not documents[path] for file in _files(path)]
    file_labels = dict(zip(files, folders.labels_of_files(files), strict=True))
    plain: dict[Path, int] = {}  # The files of plain lines, and how many texts each has.
    for path in paths:
        if documents[path]:
            yield str(path), ((1, _whole_text(d, options), d.parent.name) for d in documents[path])
            continue
        for file in _files(path):
            source = _open(file, options, labelled=True)
            rows = _structured_rows(source)
            if rows is None:
                texts = [line.strip() for line in source.lines if not line.isspace()]
                plain[file] = len(texts)
                rows = ((1, text, file_labels[file]) for text in texts)
            yield source.name, rows
    if plain:
        _check_names_are_labels(plain, files, paths)


def _check_names_are_labels(
    plain: dict[Path, int], files: list[Path], paths: Sequence[Path]
) -> None:
    """A file's name is its label only among other files of plain lines."""
    first = next(iter(plain))
    if len(plain) == 1 or set(plain) != set(files):
        raise TextCNNError(
            f"{first}: its lines have no labels. Use a .csv or .tsv table, JSON Lines or "
            "__label__ lines, or give only plain files, one for each label."
        )
    one_text_each = len(plain) > 2 and set(plain.values()) == {1}
    if one_text_each or sum(path.is_dir() for path in paths) > 1:
        raise TextCNNError(
            f"It is not clear whether the label of {first} is its own name or its folder's. "
            "For one folder per label give their parent folder; for one file per label, the files."
        )


def _documents(path: Path) -> list[Path]:
    return folders.documents(path) if path.is_dir() else []


def _files(path: Path) -> list[Path]:
    files = folders.contents(path)[0] if path.is_dir() else [path]
    if not files:
        raise TextCNNError(f"{path}: there are no files in this folder.")
    return files


def _open(path: Path | None, options: ReadOptions, labelled: bool) -> Source:
    suffix = "" if path is None else path.suffix.lower()
    return Source(name_of(path), suffix, read_lines(path, options.encoding), options, labelled)


def _structured_rows(source: Source) -> Iterator[Row] | None:
    """None if the source is plain lines."""
    for file_format in (jsonl, fasttext, tables):
        if file_format.recognises(source):
            return file_format.read(source)
    return None


def _whole_text(path: Path, options: ReadOptions) -> str:
    return "".join(read_lines(path, options.encoding)).strip()
