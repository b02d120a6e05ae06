"""Other Pythons, from conda-forge, and wheels that they build."""

import os
import shutil
import sysconfig
from pathlib import Path

from filelock import FileLock

from tests.support.footprint import ROOT, output_of

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "pyart-stream")
SPECS = {"oldest": "python=3.10", "newest": "python", "free-threaded": "python-freethreading"}


def new_environment(kind: str, folder: Path) -> Path:
    """The Python of a new venv."""
    base = CACHE / f"conda-{kind}"
    with FileLock(CACHE / "conda.lock"):
        if not (base / "bin/python").exists():
            output_of("micromamba", "create", "-y", "-p", base, "-c", "conda-forge", SPECS[kind])
    output_of(base / "bin/python", "-m", "venv", folder)
    return folder / "bin/python"


def copy_of_the_project(folder: Path) -> Path:
    """With nothing that was built, so that no two builds meet."""
    left_out = shutil.ignore_patterns(".*", "build", "dist", "*.so", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, folder / "project", ignore=left_out)


def pip(python: Path, *words: object) -> None:
    """It compiles with this Python's flags, so that ccache has seen the core before."""
    flags = [f"{name}={sysconfig.get_config_var(name)}" for name in ("CC", "CFLAGS")]
    output_of("env", *flags, python, "-m", "pip", *words)
