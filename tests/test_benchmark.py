import re
import sys

import pytest

from tests.shared import ROOT, only_in_ci, succeed

FOLDER = ROOT / "scripts/benchmark"
PARTS = re.findall(r"scripts/benchmark (\w+)", (FOLDER / "__main__.py").read_text())


@only_in_ci
@pytest.mark.parametrize("part", PARTS)
def test_each_part_runs_at_a_tiny_size(part, tmp_path):
    _, _, *rows = succeed(sys.executable, FOLDER, part, "--tiny", cwd=tmp_path).stdout.splitlines()
    assert rows and all(re.search(r"\| [\d.,]+( s|×)?\b.*\|$", row) for row in rows)


@only_in_ci
def test_the_search_compares_changes_and_reads_no_test_file(tmp_path):
    rows = (ROOT / "textcnn_v1/data/sample.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "few.train.tsv").write_text("".join(rows[:300]))
    (tmp_path / "few.test.tsv").write_bytes(b"\xff")
    command = [ROOT / "scripts/search.py", ".", "learning_rate=0 steps=1", "--runs=1", "--jobs=1"]
    *_, changed = succeed(sys.executable, *command, cwd=tmp_path).stdout.splitlines()
    assert float(changed.split("|")[2]) < -15
