"""The pyart-stream command."""

import gc
import io
import os
import sys
from pathlib import Path


def main() -> None:
    # Starting takes a quarter less time without NumPy's idle threads and without collecting what
    # the imports create. Both must be arranged before NumPy is loaded.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    # From deep within our own imports, NumPy's would have CPython map and unmap its frame stack
    # thousands of times.
    import numpy  # noqa: F401

    from .group import commands

    gc.freeze()
    gc.enable()

    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 - None if closed
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    commands(prog_name="pyart-stream")
