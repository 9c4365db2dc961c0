"""The lessons run, their pages are fresh, and each exercise's check tells wrong from right."""

import math
import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.shared import ROOT
from textcnn_v1.lessons import checks, runner

DOCS = ROOT / "docs/lessons"
STALE = "Run scripts/write_docs.py"
# Rounding differs between processors, and training magnifies it: a p-value can then be anything.
TOLERANCE = {9: 0.15, 13: 0.15, 15: math.inf}

each_lesson = pytest.mark.parametrize("lesson", runner.lessons(), ids=lambda x: x.path.stem)


def assert_same_output(stored, fresh, tolerance):
    old, new = (re.split(r"(-?\d+(?:\.\d+)?(?:e-\d+)?)", text) for text in (stored, fresh))
    assert old[::2] == new[::2], STALE
    figures = [list(map(float, parts[1::2])) for parts in (old, new)]
    assert figures[0] == pytest.approx(figures[1], abs=tolerance), STALE


def writing_in(picture):
    return "\n".join(text.text for text in ElementTree.parse(picture).iterfind(".//{*}text"))


@each_lesson
def test_a_lesson_runs_and_its_page_pictures_and_notebook_are_fresh(cli, lesson):
    import jupytext

    shown = cli("lesson", lesson.number, "--pictures", "pictures").out
    assert "## The mistake" in shown and "## Exercise" in shown
    page, tolerance = DOCS / f"{lesson.number:02}.md", TOLERANCE.get(lesson.number, 0.011)
    old, new = (re.split("(?s)```text(.*?)```", t) for t in (page.read_text("utf-8"), shown))
    assert old[::2] == new[::2], STALE
    assert_same_output("".join(old[1::2]), "".join(new[1::2]), tolerance)
    for picture in re.findall(r"\]\((pictures/.*)\)", shown):
        assert_same_output(writing_in(DOCS / picture), writing_in(picture), tolerance)

    *cells, last = jupytext.read(page.with_suffix(".ipynb")).cells
    assert [c.source for c in cells] == [c.source for c in jupytext.read(lesson.path).cells], STALE
    assert last.source.endswith(f"check({lesson.number}, globals())")
    assert f"[{lesson.title}]({page.name})" in (DOCS / "README.md").read_text("utf-8")


@each_lesson
def test_the_starter_fails_and_the_answer_passes(cli, lesson):
    assert cli("lesson", lesson.number, "--starter", "work.py").status == 0
    result = cli("lesson", lesson.number, "--check", "work.py")
    assert result.status == 1 and result.out.startswith("Not yet: ")
    assert not re.search("NameError|SyntaxError", result.out)

    Path("work.py").write_text(cli("lesson", lesson.number, "--answer").out)
    result = cli("lesson", lesson.number, "--check", "work.py")
    assert result.status == 0 and result.out.startswith("Right."), result.out


@pytest.mark.parametrize(
    ("number", "right", "wrong", "hint"),
    [
        (1, "range(steps)", "range(1, steps + 1)", "the list at [0] should be 7, not 8"),
        (1, "return", "return )", "SyntaxError"),
        (1, "def count_up", "raise SystemExit\ndef count_up", "ends the program"),
        (2, "[pads, input_x]", "[pads, input]", "in pad_in_front, line 10: TypeError"),
        (5, "filters[i]", "filters[-1 - i]", "upside down"),
        (6, "-np.inf", "0.0", "beats a negative response"),
        (8, ".mean(axis=0)", ".sum(axis=0)", "mean, not its sum"),
        (9, "is_training: False", "is_training: True", "Which statistics"),
        (9, "len(x) for", "1 for", "the last batch is short"),
        (11, ' and "/Adam" not in name', "", "three times"),
        (12, " + 1e-3", "", "epsilon"),
        (14, '"output/b", [2]', '"b", [2]', "there is no variable output/b"),
        (14, "[156, 16]", "[150, 16]", "embedding/W should have the shape [156, 16]"),
        (14, "def train", "def other", "to write is the function train"),
        (14, ", [2])\n\n\ndef train", ", [2]) * 2\n\n\ndef other", "the linear layer"),
        (14, "tf.nn.relu", "tf.tanh", "differs is width 3's maximum"),
        (14, "rate=1 - keep_prob", "rate=(1 - keep_prob) / 2", "dropout should keep"),
        (14, "0.1 * tf", "0.0 * tf", "lacks the L2 penalty"),
        (14, "1e-3", "1e-2", "the second is not"),
        (14, "minimize(loss, global_step)", "minimize(loss)", "global_step should be 320, not 300"),
        (14, "keep: keep_prob", "keep: 1.0", "does not pass keep_prob on"),
        (15, "reduce_mean", "reduce_sum", "the sum, not the average"),
        (15, "averaging, steps=100", "pooling, steps=1", "`b` should take the mean"),
        (15, "averaging, steps=100", "averaging, steps=1", "not only in pooling"),
    ],
)
def test_a_check_names_the_mistake(cli, number, right, wrong, hint):
    assert right in (answer := checks.answer(number))
    Path("work.py").write_text(f"{runner.IMPORTS}{answer.replace(right, wrong)}print('noise')")
    result = cli("lesson", number, "--check", "work.py", "--json")
    assert result.status == 1 and hint in result.json["message"]


def test_a_starter_checks_itself_when_it_is_run(cli):
    cli("lesson", 1, "--starter", "work.py")
    with pytest.raises(SystemExit, match="1"):
        runpy.run_path("work.py", run_name="__main__")
    work = Path("work.py")
    work.write_text(work.read_text().replace("run(total + step)", "run(total) + step"))
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path("work.py", run_name="__main__")


@pytest.mark.parametrize(
    "arguments",
    [
        [99],
        ["--answer"],
        [1, "--starter", "01-1.svg"],
        [1, "--starter", "."],
        [1, "--starter", "01-1.svg/work.py"],
        [1, "--pictures", "01-1.svg"],
        [1, "--pictures", "."],
        [1, "--check", "absent.py"],
    ],
    ids=str,
)
def test_bad_input_is_one_error_and_overwrites_nothing(cli, arguments):
    (mine := Path("01-1.svg")).write_text("my work")
    result = cli("lesson", *arguments)
    assert result.status == 2 and result.err.count("\n") == 1
    assert mine.read_text() == "my work"


def test_the_list_has_every_lesson(cli):
    pages = sorted(int(page.stem) for page in DOCS.glob("??.md"))
    assert [entry["number"] for entry in cli("lesson", "--json").json] == pages
    assert " 5  conv2d is a sliding window" in cli("lesson").out
