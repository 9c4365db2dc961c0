"""Labelled data: the stored inputs, and the forms that people and programs give them."""

import csv
import gzip
import io
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.shared import INPUTS
from textcnn_v1.data.readers import NO_OPTIONS, ReadOptions, read_dataset, read_records
from textcnn_v1.errors import TextCNNError

with open(INPUTS / "same" / "clean.csv", encoding="utf-8") as file:
    CLEAN = [(row["text"], row["label"]) for row in csv.DictReader(file)]
FLIPPED = [(label, text) for text, label in CLEAN]


def read_examples(paths, options=NO_OPTIONS):
    return read_dataset(paths, options).train


def read_texts(path, options=NO_OPTIONS):
    return [text for text, _ in read_records(path, options)]


def pairs(*paths, **options):
    examples = read_examples(paths, ReadOptions(**options))
    return [(text, *labels) for text, labels in zip(examples.texts, examples.labels, strict=True)]


def refusal(*paths, **options):
    with pytest.raises(TextCNNError) as caught:
        pairs(*paths, **options)
    return str(caught.value)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("path", sorted((INPUTS / "same").iterdir()), ids=lambda path: path.name)
def test_stored_forms_hold_the_same_examples(path):
    expected = sorted(CLEAN, key=lambda pair: pair[1]) if path.is_dir() else CLEAN
    assert pairs(path) == expected
    assert list(read_texts(path)) == [text for text, _ in expected]


@pytest.mark.parametrize(
    "name, parts",
    [
        ("windows-1252.csv", ["line 4 is not UTF-8", "--encoding"]),
        ("label-missing.csv", ["line 8 has no label"]),
        ("label-case.csv", ["line 8 has the label 'Good'", "line 2 has 'good'", "only in case"]),
        ("unclear-columns.csv", ["'a', 'b', 'c', 'd'", "--text-column", "--label-column"]),
        ("open-quote.csv", ["the quote opened on line 6 is never closed"]),
        ("header-only.csv", ["there are no examples"]),
    ],
)
def test_stored_faults_are_named(name, parts):
    message = refusal(INPUTS / "refused" / name)
    assert [part for part in [name, *parts] if part not in message] == []


def test_options_settle_stored_faults():
    refused = INPUTS / "refused"
    assert pairs(refused / "windows-1252.csv", encoding="cp1252") == CLEAN
    assert pairs(refused / "unclear-columns.csv", text_column=["a"], label_column=["C"]) == CLEAN
    assert pairs(refused / "unclear-columns.csv", text_column=["1"], label_column=["3"]) == CLEAN


def test_one_label_is_left_for_training_to_refuse():
    assert pairs(INPUTS / "refused" / "one-class.csv") == CLEAN[::2]


def test_stored_chinese_and_multi_label_files():
    assert pairs(INPUTS / "other" / "chinese.tsv")[1] == ("剧情拖沓，浪费时间", "差评")
    assert pairs(INPUTS / "other" / "multi-label.txt")[:2] == [
        ("the soup was cold and cost too much", "food", "price"),
        ("the waiter was kind", "staff"),
    ]


HEADED = [("text", "label"), *CLEAN]
RAW_TABS = "".join(f"{label}\t{text}\n" for label, text in FLIPPED)
FORMS = {
    "old-mac.csv": table(HEADED, lineterminator="\r"),
    "all-quoted.csv": table(HEADED, quoting=csv.QUOTE_ALL),
    "separator-hint.csv": "sep=;\n" + table(HEADED, delimiter=";"),
    "pipes.csv": table(HEADED, delimiter="|"),
    "spreadsheet.tsv": table(HEADED, delimiter="\t"),
    "spreadsheet.txt": table([("Reviews", ""), *HEADED], delimiter="\t"),
    "header.txt": table(HEADED),
    "empty-columns.CSV": table([(*row, "", "") for row in HEADED]),
    "index.csv": table([("", "text", "label"), *((i, *row) for i, row in enumerate(CLEAN))]),
    "usual-names.csv": table([("Review", "Sentiment"), *CLEAN]),
    "one-usual-name.csv": table([("text", "verdict"), *CLEAN]),
    "unknown-names.csv": table([("Kritik", "Urteil"), *CLEAN]),
    "label-last.csv": table(CLEAN),
    "label-first.csv": table(FLIPPED),
    "no-suffix": RAW_TABS,
    "details.csv": "Exported by,Ada\nSource,web shop\n\n" + table(HEADED),
    "pandas-numbers.csv": table([(0, 1), *CLEAN]),
    "space-after-comma.csv": "text, label\n"
    + "".join(f"{table([[a]]).strip()}, {b}\n" for a, b in CLEAN),
    "array.txt": json.dumps([{"text": a, "label": b} for a, b in CLEAN], indent=1),
    "dbpedia.csv": "".join(f"__label__{b} , {a}\n" for a, b in CLEAN),
    "spaces.csv": "text , label \n" + table([(f"{text} ", f" {label}") for text, label in CLEAN]),
    "keys.txt": "\n\n".join(json.dumps({"id": 1, "Label": b, "Text": a}) for a, b in CLEAN),
}


@pytest.mark.parametrize("name", FORMS)
def test_other_forms_hold_the_same_examples(write, name):
    path = write(name, FORMS[name])
    assert pairs(path) == CLEAN
    model = ReadOptions(known_labels=[label for _, label in CLEAN])
    assert list(read_texts(path, model)) == [text for text, _ in CLEAN]


FAULTS = {
    "comma.csv": ("text,label\nfine,good\nslow, long,bad\n", "line 3 has 3 cells, not 2"),
    "quote.csv": ('text,label\n"open,bad\n"shut, so",good\n', "quote opened on line 2"),
    "after-two-lines.csv": ('text,label\n"a\nb",good\nc,\n', "line 4 has no label"),
    "sorted.csv": (table([*CLEAN[:3], HEADED[0], *CLEAN[3:]]), "--header 4"),
    "maybe-header.csv": (table([("a", "b"), *CLEAN, ("odd", "rare")]), "--header none"),
    "ids.csv": (table((i, text) for i, (text, _) in enumerate(CLEAN)), "not clear which column"),
    "two-texts.csv": ("review,comment,label\na,b,good\n", "not clear which column"),
    "texts-only.csv": ("text\nfine\nslow\n", "no column of labels"),
    "no-texts.csv": ("text,label\n,good\n,bad\n", "every text is empty"),
    "full-stop.csv": ("text,label\na,good\nb,good.\n", "line 3 has the label 'good.'"),
    "short.csv": ("id,text,label,year\n1,a,x,2020\nb,y,2021\n", "line 3 has 3 cells, not 4"),
    "spilt.csv": ("text,label,,\nfine,good,,\nslow, long,bad,\n", "line 3 has 4 cells, not 2"),
    "swallowed.csv": ('text,label\na,x\nb,y\n"c,x\nd",y\n', "line 4 opens a quote"),
    "title.tsv": ("Spring export\t\n\t\n" + RAW_TABS, "line 1 has no text"),
    "groups.csv": ("Input,Output\n" + table(HEADED), "--header 2"),
    "survey.csv": (table([("What did you think of the film?", "Verdict"), *CLEAN]), "--header 1"),
    "links.csv": (
        table([("text", "url"), *((a, f"u{i}") for i, (a, _) in enumerate(CLEAN))]),
        "--label-column",
    ),
    "dirty-flags.csv": ("text,food,staff,price\na,1,0,0\nb,0,1,yes\n", "--label-column"),
    "flag-called-target.csv": ("text,food,staff,target\na,1,0,0\nb,0,1,1\n", "--label-column"),
    "syntax.json": ('[\n{"text": "a"},\n{"text" "b"}]', "line 3 is not valid JSON"),
    "label-called-text.csv": (table([("Send it to my phone", "text"), *CLEAN]), "--header none"),
    "label-called-topic.csv": (table([("Hello there", "topic"), *CLEAN]), "--header none"),
    "index.csv": (
        table([("", "town", "text"), *((i, *r) for i, r in enumerate(FLIPPED))]),
        "--label-column",
    ),
    "middle.txt": ("17 __label__a it was fine\n18 __label__b it was slow\n", "--label-separator"),
    "by-column.json": ('{"text": {"0": "a"}, "label": {"0": "x"}}', "line 1 needs a string"),
    "cut.csv.gz": (gzip.compress(table(HEADED).encode())[:60], "not a sound .gz"),
    "text.parquet": (table(HEADED), "not a sound .parquet"),
    "empty.csv": ("", "no examples"),
    "plain.txt": ("fine, really\nslow, sadly\n", "its lines have no labels"),
    "gap.txt": ("__label__a fine\n\nslow\n", "line 3 has no label"),
    "broken.jsonl": ('{"text": "a", "label": "x"}\n{"text": "b",\n', "line 2 is not valid JSON"),
    "array.json": ('[{"text": "a", "label": "x"}, ["b", "y"]]', "item 2 is not a JSON object"),
    "nan.jsonl": ('{"text": "a", "label": NaN}', "line 1 has no label"),
    "absent.jsonl": (
        '{"text": "a", "label": "x"}\n{"label": "x"}',
        "line 2 needs a string under 'text'",
    ),
    "nested.jsonl": ('{"text": "a", "label": {"x": 1}}', "line 1 has a label that is no name"),
    "flags.jsonl": (
        '{"text": "a", "tags": [0, 1, 0]}\n{"text": "b", "tags": [1]}',
        "lists a label twice",
    ),
    "wide.csv": (table(HEADED).encode("utf-16"), "--encoding"),
    "book.xlsx": (b"PK\x03\x04\x14\x00\x06\x00", "not a sound .xlsx"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_other_faults_are_named(write, name):
    content, cause = FAULTS[name]
    message = refusal(write(name, content))
    assert name in message and cause in message


def test_wrong_paths_and_options_are_named(write, tmp_path):
    path = write("data.csv", table(HEADED))
    assert "Cannot read" in refusal(tmp_path / "absent.csv")
    assert "--encoding klingon is unknown" in refusal(path, encoding="klingon")
    assert "no column is called body" in refusal(path, text_column=["body"])
    assert "no column is called 3" in refusal(path, label_column=["3"])
    assert "not clear which column" in refusal(path, text_column=["1"], label_column=["1"])


def test_joined_files_may_repeat_their_header(write):
    joined = "\ufeff" + table(HEADED[:5]) + "\ufeff" + table([HEADED[0], *HEADED[5:]])
    assert pairs(write("joined.csv", joined)) == CLEAN


def test_a_footer_is_not_a_class(write):
    rows = "good\tA fine film\nbad\tA dull film\ngood\tA warm film\nbad\t\nbad\tA cold film\n"
    assert len(read_examples([write("a.tsv", rows)])) == 5
    with pytest.raises(TextCNNError, match="line 6 has no text.*'Total'"):
        read_examples([write("b.tsv", rows + "Total\t\n")])


def test_utf_16_reads_with_the_option(write):
    path = write("unicode.txt", table(HEADED, delimiter="\t").encode("utf-16"))
    assert pairs(path, encoding="utf-16") == CLEAN


def test_quotes_in_an_unquoted_tsv_are_text(write):
    texts = ['"Perfect" is the word', '"never closed', 'five foot 2"']
    path = write("raw.tsv", "".join(f"good\t{text}\n" for text in texts))
    assert pairs(path) == [(text, "good") for text in texts]


def test_data_that_resembles_a_header_is_kept(write):
    rows = [("review", "fine"), ("comment", "its text, class, and style"), ("review", "dull")]
    path = write("kinds.tsv", table([*rows, ("comment", "a, review, topic")], delimiter="\t"))
    assert pairs(path)[:3] == [(text, label) for label, text in rows]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.jsonl", '{"text": "x", "labels": ["a", "b"]}\n{"text": "y", "labels": []}'),
        ("a.csv", table([("text", "label"), ("x", ["a", "b"]), ("y", [])])),
        ("b.csv", 'text,tags\nx,"a, b"\ny,[]\n'),
    ],
)
def test_multi_label_forms(write, name, content):
    assert pairs(write(name, content)) == [("x", "a", "b"), ("y",)]


def test_a_comma_under_a_singular_heading_is_part_of_the_label(write):
    assert pairs(write("a.csv", 'text,label\nx,"arts, crafts"\n')) == [("x", "arts, crafts")]


def test_json_labels_need_not_be_strings(write):
    lines = [json.dumps({"text": "x", "label": label}) for label in (0, 1.0, "1", True)]
    assert read_examples([write("a.jsonl", "\n".join(lines))]).labels == [
        (name,) for name in ("0", "1", "1", "true")
    ]


def test_files_are_joined_in_the_order_given(write):
    first, second = write("z.csv", table(HEADED[:4])), write("a.tsv", RAW_TABS)
    assert pairs(first, second) == CLEAN[:3] + CLEAN
    message = refusal(first, write("other.csv", "text,label\nx,GOOD\n"))
    assert "other.csv" in message and "z.csv: line 2" in message


@pytest.mark.parametrize(
    "names, labels",
    [
        (["good.txt", "bad.txt"], ["good", "bad"]),
        (["reviews.pos", "reviews.neg"], ["pos", "neg"]),
        (["reviews.pos.txt", "reviews.neg.txt"], ["pos", "neg"]),
        (["a.pos", "a.neg", "b.pos"], ["pos", "neg", "pos"]),
    ],
)
def test_a_plain_file_is_labelled_by_its_name(write, names, labels):
    paths = [write(name, "one, more\n\n two\n") for name in names]
    assert pairs(*paths) == [(text, label) for label in labels for text in ("one, more", "two")]


def test_files_that_are_not_data_are_ignored(write, tmp_path):
    for junk in ("good/.DS_Store", "good/Thumbs.db", "good/1.txt~", "__MACOSX/x", ".git/HEAD"):
        write(junk, b"\0\xff")
    write("notes.txt", "about this data")
    write("good/1.txt", "two\r\nlines\r\n")
    write("bad/1.txt", "one")
    assert pairs(tmp_path) == [("one", "bad"), ("two\nlines", "good")]


@pytest.mark.parametrize(
    "files, arguments, cause",
    [
        (["good/1", "bad/1", "test/1"], ["."], "test is named as a part"),
        (["xray", "scan", "blood_test"], ["."], "blood_test is named as a part"),
        (["train.txt", "test.txt"], ["."], "its lines have no labels"),
        (["2025/a.csv", "2026/a.csv"], ["."], "Name the files to read"),
        (["old/a/1", "new/a/1"], ["."], "whose subfolders are the labels"),
        (["good/1", "bad/1"], ["good", "bad"], "give their parent folder"),
        (["good/1", "good/2", "good/3"], ["good"], "give their parent folder"),
        (["good", "bad", "old/good"], ["."], "both files and the folder old"),
        (["good/1", "bad/.keep"], ["."], "bad holds nothing"),
        ([".hidden"], ["."], "no files"),
    ],
)
def test_unclear_folders_are_refused(write, tmp_path, files, arguments, cause):
    for name in files:
        write(name, "a text\n")
    assert cause in refusal(*(tmp_path / argument for argument in arguments))


def test_a_plain_file_beside_a_table_is_not_a_label(write):
    paths = write("train.csv", table(HEADED)), write("test.txt", "fine\nslow\n")
    assert "test.txt: its lines have no labels" in refusal(*paths)


def test_a_cell_may_pass_the_csv_modules_limit(write):
    long = "on, and on " * 100_000 + "end"
    assert pairs(write("long.csv", table([*HEADED, (long, "bad")])))[-1] == (long, "bad")


def test_rows_cost_little_more_than_their_texts(write):
    path = write("many.csv", "text,label\n" + "a short text,good\n" * 20_000)
    tracemalloc.start()
    examples = read_examples([path])
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size / len(examples) < 100


TEXTS = st.text('ab é,;|\t"\n\\\x85\u2028{}[]', min_size=1).map(lambda text: f"<{text}>")
ROWS = st.lists(st.tuples(TEXTS, st.sampled_from(["good", "very bad", "3"])), min_size=1)


@given(ROWS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator, end, flip):
    path = Path(tmp_path_factory.getbasetemp(), "written.csv")
    written = [row[::-1] if flip else row for row in [("text", "label"), *rows]]
    path.write_bytes(table(written, delimiter=separator, lineterminator=end).encode())
    assert pairs(path) == rows


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*'a,;\t"\n\n\r[]{} \0', "text", "label", "__label__"]), max_size=30),
    st.sampled_from([".csv", ".txt", ".jsonl"]),
    st.sampled_from([None, "1", "2", "a"]),
)
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, pieces, suffix, column):
    path = Path(tmp_path_factory.getbasetemp(), "any" + suffix)
    path.write_bytes("".join(pieces).encode())
    options = ReadOptions(text_column=[column] if column else [])
    for read in (lambda: read_examples([path], options), lambda: list(read_texts(path, options))):
        try:
            read()
        except TextCNNError as error:
            assert path.name in str(error)
