import re
import sys

import pytest

from tests.shared import ROOT, only_in_ci, succeed

FOLDER = ROOT / "scripts/benchmark"
PARTS = re.findall(r"scripts/benchmark (\w+)", (FOLDER / "__main__.py").read_text())


@only_in_ci
@pytest.mark.parametrize("part", PARTS)
def test_each_part_runs_at_a_tiny_size(part):
    _, _, *rows = succeed(sys.executable, FOLDER, part, "--tiny").stdout.splitlines()
    assert rows and all(re.search(r"\| [\d.,]+( s|×)?\b.*\|$", row) for row in rows)
