import json
import logging
import os
import warnings
from typing import NamedTuple

import pytest
from hypothesis import settings

import textcnn_v1
from tests.shared import SHARED, TINY
from textcnn_v1.cli.main import main
from textcnn_v1.data.named import load_named

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["TEXTCNN_V1_DATA"] = str(SHARED / "datasets")


def warn_of_deprecation(record):
    """TensorFlow only logs its deprecations, where `filterwarnings` would miss them."""
    if "deprecated" in (message := record.getMessage()):
        warnings.warn(message, DeprecationWarning, stacklevel=1)
    return True


logging.getLogger("tensorflow").addFilter(warn_of_deprecation)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        return Result(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def sample():
    examples = load_named("sample").train
    return examples.texts, [label for (label,) in examples.labels]


@pytest.fixture(scope="session")
def default_run(tmp_path_factory, sample):
    """Tests copy this folder before they change it."""
    out = tmp_path_factory.mktemp("default") / "run"
    textcnn_v1.train(*sample, out=out, steps=150, embedding_size=32, num_filters=32).close()
    return out


@pytest.fixture(scope="session")
def britz_run(tmp_path_factory, sample):
    out = tmp_path_factory.mktemp("britz") / "run"
    textcnn_v1.train(*sample, out=out, preset="britz", steps=20, **TINY).close()
    return out
