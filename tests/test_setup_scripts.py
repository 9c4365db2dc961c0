"""scripts/venv, on machines with and without the Python that it wants."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared import ROOT, only_in_ci, succeed

PYTHON = Path(sys._base_executable)
OURS = f"{sys.version_info.major}.{sys.version_info.minor}"
ABSENT = "3.99"


class Machine:
    """A checkout of an empty package, and a PATH with only the shell's tools and `python3`."""

    def __init__(self, folder):
        self.bin, self.pyenv, self.checkout = folder / "bin", folder / "pyenv", folder / "a clone"
        self.venv = self.checkout / ".venv"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        (self.checkout / "setup.py").write_text(
            "import setuptools; setuptools.setup(name='empty', packages=[])"
        )
        self.bin.mkdir()
        for tool in ("bash", "dirname", "mktemp", "rm", "touch", "tr"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        (self.bin / "python3").symlink_to(PYTHON)

    def add_program(self, name, script):
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (self.bin / name).chmod(0o755)

    def make_venv(self):
        """Returns a file in it, which a rebuild would remove."""
        succeed(PYTHON, "-m", "venv", "--without-pip", self.venv)
        (self.venv / "mine").touch()
        return self.venv / "mine"

    def set_up(self, version, python=""):
        (self.checkout / ".python-version").write_text(f"{version}\n")
        own = {"PATH": self.bin, "PYENV_ROOT": self.pyenv, "PYTHON": python, "UV_OFFLINE": "1"}
        return subprocess.run(
            ["scripts/venv"],
            cwd=self.checkout,
            env=os.environ | own,
            capture_output=True,
            text=True,
        )

    def assert_ready(self, done):
        assert (done.returncode, done.stdout) == (0, f"{self.venv}/bin\n"), done.stderr
        assert list(self.venv.glob("lib/*/site-packages/empty-*.dist-info"))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@only_in_ci
def test_the_named_version_is_found_past_a_shim_that_will_not_run(machine):
    for name in ("python3", f"python{OURS}"):
        machine.add_program(name, "exit 127")
    installed = machine.pyenv / f"versions/{OURS}.1/bin/python"
    installed.parent.mkdir(parents=True)
    installed.symlink_to(PYTHON)
    machine.assert_ready(machine.set_up(OURS))


@only_in_ci
def test_a_venv_of_the_right_python_is_kept_and_filled_once(machine):
    mine = machine.make_venv()
    machine.assert_ready(machine.set_up(OURS))
    for python in ("", PYTHON, machine.venv / "bin/python"):
        again = machine.set_up(OURS, python)
        machine.assert_ready(again)
        assert mine.exists() and not again.stderr


@only_in_ci
def test_uv_fetches_a_missing_python_and_another_pythons_venv_is_rebuilt(machine):
    mine, fetched = machine.make_venv(), machine.bin / "fetched"
    machine.add_program(
        "uv",
        f"""case "$*" in
        "python install "*" {ABSENT}") touch "{fetched}" ;;
        "python find "*" {ABSENT}") [ -e "{fetched}" ] && echo "{PYTHON}" ;;
        esac""",
    )
    machine.assert_ready(machine.set_up(ABSENT))
    assert not mine.exists()


@only_in_ci
def test_a_failed_fetch_says_how_to_get_python_and_loses_nothing(machine):
    mine = machine.make_venv()
    done = machine.set_up(ABSENT)  # pip installs the real uv, which is kept offline.
    assert (done.returncode, done.stdout) == (1, "") and mine.exists()
    from_uv, _, ours = done.stderr.partition(f"This needs Python {ABSENT}")
    assert f"cpython-{ABSENT}" in from_uv
    assert "python.org/downloads" in ours and f"PYTHON=/path/to/python{ABSENT}" in ours


@only_in_ci
def test_the_python_variable_overrides(machine):
    mine = machine.make_venv()
    refused = machine.set_up(OURS, "no-such-python")
    assert refused.returncode == 1 and "no-such-python" in refused.stderr and mine.exists()
    (machine.venv / "bin/python").unlink()  # As when its Python has been uninstalled.
    machine.assert_ready(machine.set_up(ABSENT, PYTHON))
    assert not mine.exists()
