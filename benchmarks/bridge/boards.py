"""Sizes and instruction counts on emulated boards, beside emlearn's on-device kNN."""

import tempfile
import warnings
from pathlib import Path

import pyart_stream as ps
from benchmarks.report import write_table
from pyart_stream.bridge.export import export_library
from tests.support import emulators, footprint
from tests.support.arm_python import TARGETS
from tests.support.footprint import output_of
from tests.support.instructions import (
    count_on,
    emlearn_on_m4,
    export_with_samples,
    ours_on_m4,
    plain_and_neon,
    small_model,
)

PAGE = "board-figures.md"
FEW_ROWS = 500


def against_emlearn(folder: Path) -> None:
    results = emlearn_on_m4(folder), ours_on_m4(folder)
    rows = [[r.name, f"{r.accuracy:.1%}", f"{r.ram:,}", f"{r.instructions:,}"] for r in results]
    write_table(PAGE, "emlearn", ["", "accuracy", "RAM, bytes", "instructions a prediction"], rows)

    ours = export_with_samples(small_model(), folder / "few", FEW_ROWS)
    jobs = {"predict": "", "with confidence": "-DCONFIDENCE", "predict and learn": "-DLEARNING"}
    boards = {"Cortex-M4, `-O2`": "mps2", "Cortex-M0, `-Os`": "microbit"}
    rows = [
        [name, *(f"{count_on(board, ours, flag)[0]:,}" for flag in jobs.values())]
        for name, board in boards.items()
    ]
    write_table(PAGE, "instructions", ["", *jobs], rows)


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
    for sketch in sorted(library.glob("examples/*/*.ino")):
        elf = emulators.build_sketch(library, sketch, folder / sketch.stem)
        text, variables, bss = map(int, output_of("avr-size", elf).split()[6:9])
        rows.append([sketch.stem, f"{text + variables:,}", f"{variables + bss:,}"])
    write_table(PAGE, "sketches", ["sketch", "flash, of 32,256", "static RAM, of 2,048"], rows)


def neon(folder: Path) -> None:
    rows = [
        [name, bits, f"{plain:,}", f"{vector:,}", f"1/{plain / vector:.1f}"]
        for name in TARGETS
        for bits in (16, 8)
        for plain, vector in [plain_and_neon(folder, name, bits)]
    ]
    write_table(PAGE, "neon", ["", "bits", "plain C", "NEON", "share"], rows)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    with tempfile.TemporaryDirectory() as folder:
        sizes()
        against_emlearn(Path(folder))
        neon(Path(folder))
        sketches(Path(folder))


if __name__ == "__main__":
    main()
