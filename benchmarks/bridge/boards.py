"""Sizes and instruction counts on emulated boards, beside emlearn."""

import os
import tempfile
import warnings
from pathlib import Path

import pyart_stream as ps
from benchmarks.report import write_table
from pyart_stream.bridge.export import export_library
from tests.support import emulators, footprint
from tests.support.footprint import output_of
from tests.support.instructions import (
    count_on,
    emlearn_on_m4,
    export_with_samples,
    network_on_m4,
    ours_on_m4,
    small_model,
)

PAGE, SPEED = "board-figures.md", "speed.md"
FEW_ROWS = 500
ARDUINOS = {
    "Uno": ("uno", 32_256, 2048, ("Bridge", "Gestures", "Sensor")),
    "Nano": ("nano:cpu=atmega328", 30_720, 2048, ("Bridge", "Gestures")),
    "Leonardo": ("leonardo", 28_672, 2560, ("Bridge", "Sensor")),
}


def against_emlearn(folder: Path) -> None:
    results = ours_on_m4(folder), emlearn_on_m4(folder), network_on_m4(folder)
    rows = [[r.name, f"{r.accuracy:.1%}", f"{r.ram:,}", f"{r.instructions:,}"] for r in results]
    write_table(SPEED, "emlearn", ["", "accuracy", "bytes", "instructions a prediction"], rows)

    ours = export_with_samples(small_model(), folder / "few", FEW_ROWS)
    jobs = {"predict": "", "with confidence": "-DCONFIDENCE", "predict and learn": "-DLEARNING"}
    boards = {"Cortex-M4, `-O2`": "mps2", "Cortex-M0, `-Os`": "microbit"}
    rows = [
        [name, *(f"{count_on(board, ours, flag)[0]:,}" for flag in jobs.values())]
        for name, board in boards.items()
    ]
    write_table(SPEED, "instructions", ["", *jobs], rows)


def sizes() -> None:
    rows = []
    for name, build in footprint.BUILDS.items():
        found = [footprint.measure(entry, 8, build) for entry in ("learning", "predicting")]
        rows.append([name, *(f"{size:,}" for one in found for size in (one.code, one.stack))])
    header = ["bytes", "code that learns", "its stack", "code that only predicts", "its stack"]
    write_table(PAGE, "sizes", header, rows)


def sketches(folder: Path) -> None:
    export_library(library := folder / "libraries/PyartStream")
    rows = []
    for name, (board, flash, ram, examples) in ARDUINOS.items():
        for example in examples:
            sketch = library / f"examples/{example}/{example}.ino"
            elf = emulators.build_sketch(library, sketch, folder / f"{example}-{name}", board)
            text, variables, bss = map(int, output_of("avr-size", elf).split()[6:9])
            used = f"{text + variables:,} of {flash:,}", f"{variables + bss:,} of {ram:,}"
            rows.append([name, example, *used])
    write_table(PAGE, "sketches", ["board", "sketch", "flash", "static RAM"], rows)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # emlearn compiles in the current folder
        sizes()
        against_emlearn(Path(folder))
        sketches(Path(folder))


if __name__ == "__main__":
    main()
