"""The package as users get it: in a new environment, with the libraries that pip picks."""

import json
import shutil
import sys

import pytest

from tests.shared import copy_of_source, only_in_ci, succeed

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
# In one process, since each would import TensorFlow.
STUDENT = """
import contextlib, sys
from textcnn_v1.cli.main import main

for n in sys.argv[1:]:
    with open("answer.py", "w") as file, contextlib.redirect_stdout(file):
        main(["lesson", n, "--answer"])
    steps = [], ["--starter", f"{n}.py"], ["--check", f"{n}.py"], ["--check", "answer.py"]
    assert [main(["lesson", n, *step]) for step in steps] == [0, 0, 1, 0], n
"""


@only_in_ci
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_trains_predicts_and_teaches(tmp_path, way):
    source, target = copy_of_source(tmp_path), tmp_path / "env"
    succeed(sys.executable, "-m", "venv", target)
    pip = [target / "bin/pip"]
    if way == "wheel":
        succeed(*pip, "wheel", "--no-deps", "-w", tmp_path, source)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
            succeed(*GIT, *arguments, cwd=source)
        requirement = f"git+{source.as_uri()}"
    succeed(*pip, "install", requirement)
    shutil.rmtree(source)
    assert not list(target.glob("lib/*/site-packages/data_helpers.py"))

    def run(*arguments):
        return succeed(target / "bin/textcnn-v1", *arguments, cwd=tmp_path).stdout

    run("train", "sample", "--out", "run")
    assert json.loads(run("predict", "run", "--text", "wonderful", "--json"))["label"] == "positive"
    lessons = json.loads(run("lesson", "--json"))
    assert lessons and all(entry["file"].startswith(str(target)) for entry in lessons)
    if way == "wheel":
        numbers = [entry["number"] for entry in lessons]
        succeed(target / "bin/python", "-c", STUDENT, *numbers, cwd=tmp_path)
    shutil.rmtree(target)  # It takes gigabytes, and pytest keeps its folders.
