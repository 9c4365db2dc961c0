"""The docs' commands and snippets work, their links lead somewhere, and the map is true."""

import ast
import re
import shlex

import pytest

from tests.shared import ROOT
from textcnn_v1.cli.main import build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "docs/lessons/README.md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def outline(text):
    """The words of some output, without its figures, which vary between processors."""
    return set(re.findall(r"[A-Za-z]+", text.partition("\n")[0]))


@each_page
def test_commands_and_snippets_run(page, cli, tmp_path):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    names, (_, parsers) = {}, build_parser()
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8")):
        if kind == "python":
            exec(block, names)
        for command, shown in re.findall(r"(?ms)^\$ textcnn-v1 ([^\n]*)\n(.*?)(?=^\$|\Z)", block):
            result = cli(*shlex.split(command))
            assert result.status == 0, result.err
            assert outline(result.out) == outline(shown)
        # These need downloads or the reader's own files, so they are only parsed.
        for command in re.findall(r"(?m)^textcnn-v1 (.*)", block):
            name, *arguments = shlex.split(command, comments=True)
            parsers[name].parse_intermixed_args(arguments)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\((?!http)([^)]+)\)", prose):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_imports_run_one_way():
    table = (ROOT / "docs/code.md").read_text().partition("| job |")[2].partition("\n\n")[0]
    rows = enumerate(re.findall(r"(?m)^\| ([^|]*)", table))
    order = {name: row for row, cell in rows for name in re.findall(r"`(\w+)/?`", cell)}
    for file in (ROOT / "textcnn_v1").rglob("*.py"):
        own = file.relative_to(ROOT / "textcnn_v1").with_suffix("").parts[0]
        for node in ast.walk(ast.parse(file.read_bytes())) if not own.startswith("__") else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("textcnn_v1"):
                used = [*node.module.split("."), node.names[0].name][1]
                assert used.startswith("__") or order[used] <= order[own], (file, used)
