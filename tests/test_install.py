"""Installs the package outside the checkout, in each of the ways that users do."""

import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    pytest.importorskip("build")
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-o", folder, ROOT], check=True, cwd=folder)
    return folder


def test_the_wheel_is_abi3_and_typed_and_holds_the_page(dist):
    (wheel,) = dist.glob("*-cp310-abi3-*.whl")
    page = {f"pyart_stream/pad/static/{name}" for name in ("index.html", "pad.css", "pad.js")}
    assert {"pyart_stream/py.typed", *page} <= {*zipfile.ZipFile(wheel).namelist()}


@pytest.mark.parametrize("form", ["*.whl", "*.tar.gz", "git"])
def test_the_demo_runs_from_a_clean_install(form, dist, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    venv.create("env", with_pip=True)
    package = f"git+{ROOT.as_uri()}" if form == "git" else next(dist.glob(form))
    subprocess.run(["env/bin/pip", "install", "-q", package], check=True)
    shown = subprocess.run(
        ["env/bin/pyart-stream", "demo"], capture_output=True, text=True, timeout=120
    )
    assert shown.returncode == 0, shown.stderr
    assert "%" in shown.stdout
