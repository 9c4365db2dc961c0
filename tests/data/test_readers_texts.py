"""Texts to classify: one result for each input, in order, as a stream."""

import io
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shared import INPUTS
from textcnn_v1.data.readers import NO_OPTIONS, ReadOptions, read_records
from textcnn_v1.errors import TextCNNError


def read_texts(path, options=NO_OPTIONS):
    return (text for text, _ in read_records(path, options))


def texts(path, content, **options):
    path.write_bytes(content.encode())
    return list(read_texts(path, ReadOptions(**options)))


def pipe(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content), "ascii"))


def test_stored_awkward_lines_give_one_text_each():
    found = list(read_texts(INPUTS / "other" / "awkward-texts.txt"))
    assert found[:6] == ["good", "", "!!!", "zzzz qqqq", "=1+1", "<b>bold</b> & more"]
    assert found[6] == "then…\x85 nothing\u2028 at all"
    assert len(found) == 8


@pytest.mark.parametrize(
    "lines",
    [
        ["good, fine", "good, nice", "bad, dull", "bad, slow"],
        ["good,fine", "good,nice"],
        ["plot, text, and music", "review"],
        ["text", "more"],
        ['"never closed', "next"],
        ["{not json}", "{}"],
        ['{"' + "\\" * 100 + " is not a key"],
        ["one\ttab", "none here"],
        ["5 stars", "10 days late", "2 of them broke"],
        ["", " ", ""],
    ],
)
def test_plain_lines_are_not_taken_for_another_format(tmp_path, lines):
    assert texts(tmp_path / "lines.txt", "\n".join(lines) + "\n") == lines


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", 'text\n"slow, long"\nfine, I say\n'),
        ("a.csv", "Comment\nslow, long\nfine, I say\n\n"),
        ("a.json", '["slow, long", "fine, I say"]'),
        ("a.csv", 'id,Kritik\n1,"slow, long"\n2,"fine, I say"\n'),
        ("a.csv", 'text,label\n"slow, long",\n"fine, I say",Good\n'),
        ("a.txt", "id;text\n1;slow, long\n2;fine, I say\n"),
        ("a.txt", ',text\n0,"slow, long"\n1,"fine, I say"\n'),
        ("a.txt", "__label__bad slow, long\nfine, I say\n"),
        ("a.jsonl", '{"text": "slow, long"}\n{"text": "fine, I say", "label": null}\n'),
    ],
)
def test_labels_are_optional(tmp_path, name, content):
    assert texts(tmp_path / name, content) == ["slow, long", "fine, I say"]


def test_an_empty_text_in_a_table_keeps_its_place(tmp_path):
    assert texts(tmp_path / "a.csv", 'text\na\n""\nb\n') == ["a", "", "b"]
    assert texts(tmp_path / "a.csv", "id,text\n1,a\n2,\n3,b\n") == ["a", "", "b"]
    assert texts(tmp_path / "a.csv", "text\na\n\nb\n") == ["a", "", "b"]
    assert texts(tmp_path / "a.csv", 'text\ntext\n""\n') == ["text", ""]
    assert texts(tmp_path / "a.csv", "id,text\n1,a\n,\n3,b\n,\n") == ["a", "", "b", ""]
    assert texts(tmp_path / "a.jsonl", '{"text": null}\n{"text": "b"}') == ["", "b"]


def test_an_unclear_column_is_chosen_by_option(tmp_path):
    content = "Reviewer,Verdict\nAda,fine\nBo,dull\n"
    with pytest.raises(TextCNNError, match="--text-column"):
        texts(tmp_path / "a.csv", content, header=1)
    assert texts(tmp_path / "a.csv", content, text_column=["verdict"]) == ["fine", "dull"]


def test_half_an_emoji_in_json_is_replaced(tmp_path):
    assert texts(tmp_path / "a.jsonl", r'{"text": "cut \ud83d"}') == ["cut ?"]


@pytest.mark.parametrize(
    "name", ["excel-bom-crlf.csv", "semicolons.csv", "label-first.tsv", "lines.jsonl"]
)
def test_standard_input_reads_like_a_file(monkeypatch, name):
    pipe(monkeypatch, (INPUTS / "same" / name).read_bytes())
    assert list(read_texts(None)) == list(read_texts(INPUTS / "same" / "clean.csv"))
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    "name, content, options, expected",
    [
        ("a.csv", "Export\n\nText\na, b\n", {"header": 3}, ["a, b"]),
        ("a.csv", '"a, b"\ntext\nc\n', {"header": 0}, ["a, b", "text", "c"]),
        ("a.csv", "a,b\nc,d\ntext,label\ne,f\n", {"header": 0, "separator": ""}, None),
        ("a.txt", "1 a\n0 b\n1 c\n0 d\n", {"separator": " "}, list("abcd")),
        ("a.txt", "1 a\n0 b\n1 c\n0 d\n", {"separator": ""}, None),
        ("a.csv", "a\nb\ntext,id\nc,1\nd,2\ne,3\n", {"header": 0, "separator": ""}, None),
        ("a.csv", "Well,it works as it should\nWell,it is not so bad\n", {"separator": ""}, None),
        ("a.txt", "7\ta\n8\tb\n", {"text_column": ["2"]}, ["a", "b"]),
    ],
)
def test_what_could_lose_a_row_or_cut_one_is_asked(tmp_path, name, content, options, expected):
    with pytest.raises(TextCNNError, match="--" + next(iter(options)).replace("_", "-")):
        texts(tmp_path / name, content)
    assert texts(tmp_path / name, content, **options) == (expected or content.splitlines())


@pytest.mark.parametrize(
    "name, header, row",
    [("a.txt", "", "a text"), ("a.csv", "id,text\n", "1,a text"), ("a.jsonl", "", '{"text": "a"}')],
)
def test_memory_does_not_grow_with_the_file(tmp_path, name, header, row):
    def peak(rows):
        (tmp_path / name).write_text(header + f"{row}\n" * rows)
        tracemalloc.start()
        assert sum(1 for _ in read_texts(tmp_path / name)) == rows
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert peak(30_000) < 1.5 * peak(3_000)


@given(st.lists(st.text("ab ,;|\"'\x85\u2028\x0c\x1c")), st.sampled_from(["\n", "\r\n"]))
def test_every_plain_line_comes_back_unchanged(tmp_path_factory, lines, end):
    path = tmp_path_factory.getbasetemp() / "plain.txt"
    assert texts(path, "".join(line + end for line in lines)) == lines
