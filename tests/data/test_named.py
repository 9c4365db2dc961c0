"""The named sets, and what DATA means on the command line."""

from collections import Counter

import pooch
import pytest

from tests.shared import INPUTS, needs_shared
from textcnn_v1.data.named import load_data, load_named, mr_files
from textcnn_v1.data.readers import ReadOptions, read_dataset
from textcnn_v1.errors import TextCNNError


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(pooch, "retrieve", lambda url, *_, **__: pytest.fail(f"Asked for {url}"))


@needs_shared
@pytest.mark.parametrize(
    "name, sizes, classes",
    [
        ("mr", [10_662, None, None], 2),
        ("subj", [10_000, None, None], 2),
        ("cr", [3_775, None, None], 2),
        ("mpqa", [10_606, None, None], 2),
        ("trec", [5_452, None, 500], 6),
        ("sst1", [8_544, 1_101, 2_210], 5),
        ("sst2", [6_920, 872, 1_821], 2),
    ],
)
def test_sets_have_their_published_sizes(name, sizes, classes):
    data = load_named(name, phrases=False)
    assert [part and len(part) for part in (data.train, data.dev, data.test)] == sizes
    assert len(data.label_names) == classes
    assert set(data.train.labels) == {(label,) for label in data.label_names}


@needs_shared
def test_sst_trains_on_phrases_by_default():
    data = load_named("sst2")
    assert (len(data.train), len(data.dev)) == (76_961, 872)


@needs_shared
def test_label_numbers_have_the_right_names():
    trec = load_named("trec").test
    assert Counter(trec.labels) == {
        ("DESC",): 138, ("ENTY",): 94, ("ABBR",): 9, ("HUM",): 65, ("LOC",): 81, ("NUM",): 113,
    }  # fmt: skip
    assert Counter(load_named("cr").train.labels).most_common(1)[0][0] == ("positive",)


@needs_shared
def test_mr_has_its_positive_file_first():
    data, files = load_named("mr"), read_dataset(mr_files()).train
    assert data.label_names == ("negative", "positive")
    assert data.train.labels == [("positive",)] * 5_331 + [("negative",)] * 5_331
    assert files.labels == [("pos",)] * 5_331 + [("neg",)] * 5_331
    assert files.texts == data.train.texts


def test_the_sample_needs_no_download():
    data = load_data(["Sample"])
    assert data.source == "sample"
    assert len(data.train) > 500
    assert len(set(data.train.labels)) > 1


def test_files_are_read_with_the_options():
    path = str(INPUTS / "refused" / "windows-1252.csv")
    data = load_data([path, path], ReadOptions(encoding="cp1252"))
    assert (len(data.train), data.source) == (24, f"{path}, {path}")


def test_a_name_that_is_also_a_path_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample").write_text("__label__mine a text\n")
    with pytest.raises(TextCNNError, match="both a named set and a path"):
        load_data(["sample"])
    assert load_data(["./sample"]).train.labels == [("mine",)]


def test_unknown_and_combined_names_are_refused():
    with pytest.raises(TextCNNError, match="no file or folder imdb.*sample, mr, sst1"):
        load_data(["imdb"])
    with pytest.raises(TextCNNError, match="no set named imdb"):
        load_named("imdb")
    with pytest.raises(TextCNNError, match="cannot be combined"):
        load_data(["mr", str(INPUTS / "same" / "clean.csv")])
