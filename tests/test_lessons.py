import pytest

from tests.shared import ROOT, assert_same_page
from textcnn_v1.lessons import runner


@pytest.mark.parametrize("lesson", runner.lessons(), ids=lambda lesson: lesson.path.stem)
def test_a_lesson_runs_and_its_page_and_notebook_are_fresh(cli, lesson):
    import jupytext

    result = cli("lesson", lesson.number)
    assert "## The mistake" in result.out and "## Exercise" in result.out
    page = ROOT / "docs/lessons" / f"{lesson.number:02}.md"
    assert_same_page(page.read_text(encoding="utf-8"), result.out)
    stored, source = jupytext.read(page.with_suffix(".ipynb")), jupytext.read(lesson.path)
    assert [cell.source for cell in stored.cells] == [cell.source for cell in source.cells]


def test_the_list_has_every_lesson(cli):
    assert [entry["number"] for entry in cli("lesson", "--json").json] == list(range(1, 13))
    assert " 5  conv2d is a sliding window" in cli("lesson").out
    assert cli("lesson", 13).status == 2
