import json
import re

import pytest

from tests.shared import INPUTS, TINY_FLAGS, needs_shared, only_in_ci
from textcnn_v1.data import vectors
from textcnn_v1.experiments import blog, kim
from textcnn_v1.experiments.sweep import paired

CV = ["cv", "sample", "--folds", 2, "--steps", 20, "--json", *TINY_FLAGS]


def test_finished_folds_are_kept_and_only_for_the_same_settings(cli, tmp_path):
    first = cli(*CV, "--jobs", 1).json
    assert [fold["examples"] for fold in first["folds"]] == [500, 500]
    next(tmp_path.glob("runs/folds/*.json")).unlink()
    again = cli(*CV, "--jobs", 1)
    assert again.json == first and again.err.count("Finished") == 1
    assert cli(*CV, "--jobs", 1, "--l2", 0.1).err.count("Finished") == 2


@only_in_ci
def test_jobs_and_a_dask_cluster_give_the_same_results(cli):
    from distributed import LocalCluster

    alone = cli(*CV, "--jobs", 1, "--out", "alone").json
    assert cli(*CV, "--jobs", 2, "--out", "jobs").json == alone
    with LocalCluster(
        n_workers=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert cli(*CV, "--scheduler", cluster.scheduler_address, "--out", "dask").json == alone


@only_in_ci
def test_cv_on_multi_label_data(cli, tmp_path):
    (tmp_path / "many.txt").write_bytes((INPUTS / "other/multi-label.txt").read_bytes() * 4)
    quick = ["--folds", 2, "--jobs", 1, "--steps", 100, "--learning-rate", 0.01]
    result = cli("cv", "many.txt", *quick, "--json", "--baseline")
    assert min(result.json["micro_f1"], result.json["baseline"]["micro_f1"]) > 0.8


@needs_shared
def test_the_blogs_facts_are_measured_and_its_curves_drawn(cli, tmp_path, monkeypatch):
    tiny = {"steps": 4, "evaluate_every": 2, "embedding_size": 4, "num_filters": 2}
    monkeypatch.setattr(blog, "RECIPES", {n: {"preset": n, **tiny} for n in ("britz", "default")})
    report = cli("reproduce", "blog", "--quick", "--jobs", 1, "--json").json
    assert len(report["facts"]) == 12
    assert all(fact["stated"] == fact["measured"] for fact in report["facts"])
    assert all(row["best"] >= row["last"] for row in report["accuracies"])
    assert (tmp_path / report["plot"]).stat().st_size > 5000
    assert "optimistic" in cli("reproduce", "blog", "--quick").out


@needs_shared
def test_kims_table_names_other_vectors(cli, tmp_path, monkeypatch):
    settings = {"preset": "kim", "steps": 2, "num_filters": 2}
    monkeypatch.setitem(kim.VARIANTS, "static", kim.VARIANTS["static"]._replace(settings=settings))
    monkeypatch.setitem(kim.SEEDS, "trec", 2)
    (tmp_path / "v.txt").write_text("What 1 2\nWho 2 1\n")
    flags = ["--sets", "trec", "--variants", "static", "tfidf", "--vectors", "v.txt", "--jobs", 1]
    assert "not the GoogleNews" in cli("reproduce", "kim", *flags).out
    static, tfidf = cli("reproduce", "kim", *flags, "--json").json["cells"]
    assert (static["published"], len(static["runs"])) == (92.8, 2)
    assert static["difference"] == pytest.approx(sum(static["runs"]) / 2 - 92.8)
    assert static["in_training"] == tfidf["in_training"] > 0
    assert 85 < tfidf["accuracy"] < 93


@pytest.mark.parametrize(
    "command",
    [
        "kim --quick",
        "kim --plot a.png",
        "kim --variants rand --vectors glove",
        "blog --sets mr",
        "blog --variants rand",
        "blog --vectors glove",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, command):
    result = cli("reproduce", *command.split())
    assert result.status == 2 and re.findall("--[a-z]+", command)[-1] in result.err


def test_a_damaged_fold_is_named(cli, tmp_path):
    cli(*CV, "--jobs", 1)
    file = next(tmp_path.glob("runs/folds/*.json"))
    whole = json.loads(file.read_text())
    wrong = [whole | {key: "20"} for key in whole if key != "name"]
    for content in (None, [], {"cpu_seconds": 1}, *wrong):
        file.write_text(json.dumps(content))
        result = cli(*CV, "--jobs", 1)
        assert result.status == 2 and f"{file.name} is damaged" in result.err


def test_a_vector_file_is_read_once_for_all_folds(cli, tmp_path, monkeypatch):
    (tmp_path / "v.txt").write_text("good 1 2\nBad 2 1\nzyzzyva 3 3\n")
    opened, real = [], vectors.open_vector_file
    monkeypatch.setattr(vectors, "open_vector_file", lambda path: opened.append(path) or real(path))
    assert cli(*CV, "--jobs", 1, "--vectors", "v.txt").status == 0
    assert len(opened) == 1


def test_the_baseline_meets_the_same_folds(cli):
    result = cli(*CV, "--jobs", 1, "--baseline").json
    linear = result["baseline"]
    assert linear["accuracy"] > 0.85 > result["accuracy"]  # Ours has 20 steps.
    assert linear["difference"]["accuracy"] == pytest.approx(
        result["accuracy"] - linear["accuracy"]
    )
    shown = cli(*(word for word in CV if word != "--json"), "--baseline")
    assert f"{linear['accuracy']:.1%}" in shown.out and "4 of 4 folds" in shown.err


def test_the_paired_margin():
    ours, others = ([{"x": x} for x in row] for row in ((5, 7, 9), (4, 5, 6)))
    found = paired(ours, others, ["x"])
    assert (found["x"], found["difference"]) == (5, {"x": 2})
    assert found["margin"]["x"] == pytest.approx(4.3027 * (1 / 3 + 1 / 2) ** 0.5, abs=1e-3)
