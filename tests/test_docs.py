"""The docs' commands and snippets work, their links lead somewhere, and the map is true."""

import ast
import re
import shlex
import sys
from graphlib import TopologicalSorter

import pytest

from tests.shared import ROOT, succeed
from textcnn_v1.cli.main import build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "docs/lessons/README.md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def assert_same_output(printed, shown):
    """Words must be the same and figures near, since training differs between processors."""
    figure = r"(?<![a-z])[-+]?\d[\d,]*(?:\.\d+)?(?:e-\d+)?"
    timeless = (re.sub(r"in \d+ s\.", "", text) for text in (printed, shown))
    ours, theirs = (re.split(f"({figure})", re.sub(r"--+", "", text)) for text in timeless)
    if "= the logit" in shown:  # The weaker phrases may change places.
        ours, theirs = ours[:5], theirs[:5]
    elif "mean contribution" in shown:  # And here all but the first.
        ours, theirs = ours[:1], theirs[:1]
    assert "".join(ours[::2]).split() == "".join(theirs[::2]).split()
    if "Trained" not in shown and "| tensor" not in shown:
        ours, theirs = (
            [float(x.replace(",", "")) for x in parts[1::2]] for parts in (ours, theirs)
        )
        assert ours == pytest.approx(theirs, rel=0.1, abs=3)


@each_page
def test_commands_and_snippets_run(page, cli, tmp_path):
    for folder in ("docs", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    names, (_, parsers) = {}, build_parser()
    for kind, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8")):
        if program := re.match(r"# (\w+\.py)", block):
            (tmp_path / program[1]).write_text(block, encoding="utf-8")
            succeed(sys.executable, program[1], cwd=tmp_path)
        elif kind == "python":
            exec(block, names)
        for command, shown in re.findall(r"(?ms)^\$ textcnn-v1 ([^\n]*)\n(.*?)(?=^\$|\Z)", block):
            result = cli(*shlex.split(command))
            assert result.status == 0, result.err
            assert_same_output(result.out, shown)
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
    package, imports = ROOT / "textcnn_v1", {}
    modules = {
        ".".join(f.relative_to(package).with_suffix("").parts): f for f in package.rglob("*.py")
    }
    assert {name.partition(".")[0] for name in modules} - {"__init__", "__main__"} == order.keys()
    for name, file in modules.items():
        nodes = [n for n in ast.walk(ast.parse(file.read_bytes())) if isinstance(n, ast.ImportFrom)]
        named = {f"{n.module}{end}" for n in nodes for a in n.names for end in ("", f".{a.name}")}
        imports[name] = {n.removeprefix("textcnn_v1.") for n in named if "textcnn_v1." in n}
        imports[name] &= modules.keys()
        for used in imports[name] if not name.startswith("__") else ():
            assert order[used.partition(".")[0]] <= order[name.partition(".")[0]], (name, used)
    TopologicalSorter(imports).prepare()  # It refuses a cycle.
