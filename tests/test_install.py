"""Installs the package in new environments: as the README says, and from a wheel."""

import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.footprint import output_of
from tests.support.pages import ROOT
from tests.support.pythons import copy_of_the_project
from tests.support.terminal import terminal

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)


def test_a_fresh_clone_runs_the_demo_and_then_the_page_and_stays_clean():
    output_of("git", "clone", ROOT, ".")
    assert "pyart-stream pad" in output_of("make", "demo", f"PYTHON={sys.executable}")
    with terminal(". .venv/bin/activate && pyart-stream pad --port 0") as shell:
        shell.wait_for("^Open http")
        shell.stop()
    output_of(".venv/bin/pyart-stream", "export", "handwriting.art", "-o", "firmware")
    assert output_of("git", "status", "--short") == ""


def test_a_wheel_built_from_the_sdist_is_complete():
    pytest.importorskip("build")
    output_of(sys.executable, "-m", "build", "-o", ".", copy_of_the_project(Path()))
    (wheel,) = Path().glob("*-cp310-abi3-*.whl")
    page = {f"web/static/{path.name}" for path in ROOT.glob("pyart_stream/web/static/*")}
    held = {name.removeprefix("pyart_stream/") for name in zipfile.ZipFile(wheel).namelist()}
    assert {"py.typed", "recognize/data/alphabet.art", "recognize/data/CREDITS.txt", *page} <= held

    venv.create("env", with_pip=True)
    output_of("env/bin/pip", "install", wheel)
    assert "by the bridge" in output_of("env/bin/pyart-stream", "demo")
    output_of("env/bin/pyart-stream", "export", "handwriting.art", "-o", "firmware")
    output_of("cc", "-fsyntax-only", *Path("firmware").glob("*.c"))
