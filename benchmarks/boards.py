"""Sizes and instruction counts on emulated boards, beside emlearn's on-device kNN."""

import re
import tempfile
import warnings
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pyart_stream as ps
from pyart_stream.bridge import export
from pyart_stream.bridge.export import export_library

from . import data, emulators, footprint
from .arm_python import TARGETS
from .footprint import output_of
from .report import write_table

PAGE = "board-figures.md"
PROBES = Path(__file__).with_name("probes")
SLOTS, NEIGHBOURS = 500, 1  # with three neighbours it is less accurate
EMLEARN_RAM = SLOTS * (16 * 2 + 2 + 8)  # a point, its label and its distance
TICKS_AN_INSTRUCTION = {"microbit": 1.024, "mps2": 1.6}  # with -icount shift=6
TRACED, FEW_ROWS = 5, 500


class Result(NamedTuple):
    name: str
    ram: int
    instructions: int
    accuracy: float


def _table(name: str, kind: str, X: data.Array, y: data.Array) -> str:
    rows = ",".join(f"{{{','.join(map(str, row))}}}" for row in np.c_[X, y].astype(int))
    return f"static const {kind} {name}[][FEATURES + 1] = {{{rows}}};\n"


def _write_samples(folder: Path, kind: str, y_test: data.Array, more: str = "") -> None:
    X = data.pendigits().X_test[: len(y_test)]
    head = f"#include <stdint.h>\n#define FEATURES {X.shape[1]}\n"
    (folder / "samples.h").write_text(head + _table("samples", kind, X, y_test) + more)


def _export(model: ps.StreamARTMAP, folder: Path, rows: int | None = None) -> Path:
    """With the test rows, whose labels become the board's ids: the order in which they came."""
    split = data.pendigits()
    ids = {label: id_ for id_, label in enumerate(dict.fromkeys(split.y.tolist()))}
    export(model, folder)
    _write_samples(folder, "int32_t", np.array([ids[label] for label in split.y_test[:rows]]))
    return folder


def _count(board: str, folder: Path, flags: str) -> tuple[int, float]:
    """Instructions a sample, and accuracy."""
    elf = emulators.build_cortex_m(
        board, folder / "count.elf", MODEL=folder, MAIN=PROBES / "count.c", CFLAGS=flags
    )
    serial = ["-monitor", "none", "-serial", "stdio", "-icount", "shift=6"]
    with emulators.running(emulators.qemu_command(board, elf) + serial) as process:
        ticks, right, n = map(int, process.stdout.readline().split())
    return round(ticks / TICKS_AN_INSTRUCTION[board] / n), right / n


def emlearn_on_m4(folder: Path) -> Result:
    split = data.pendigits()
    (folder := folder / "emlearn").mkdir()
    lessons = _table("lessons", "int16_t", split.X[:SLOTS], split.y[:SLOTS])
    _write_samples(folder, "int16_t", split.y_test, lessons)
    peer = distribution("emlearn")  # not imported, which would make NumPy raise on underflow
    headers = peer.locate_file("emlearn")
    flags = f"-DEMLEARN -DSLOTS={SLOTS} -DNEIGHBOURS={NEIGHBOURS} -w -isystem {headers}"
    name = f"emlearn {peer.version} kNN, {SLOTS} slots, k={NEIGHBOURS}"
    return Result(name, EMLEARN_RAM, *_count("mps2", folder, flags))


def _small_model() -> ps.StreamARTMAP:
    split = data.pendigits()
    return ps.StreamARTMAP(memory=EMLEARN_RAM // 4, bits=8).fit(split.X, split.y)


def ours_on_m4(folder: Path) -> Result:
    model = _small_model()
    name = f"default learner, 8 bits, {model.n_categories_} categories"
    return Result(name, model.nbytes, *_count("mps2", _export(model, folder / "ours"), ""))


def against_emlearn(folder: Path) -> None:
    results = emlearn_on_m4(folder), ours_on_m4(folder)
    rows = [[r.name, f"{r.accuracy:.1%}", f"{r.ram:,}", f"{r.instructions:,}"] for r in results]
    write_table(PAGE, "emlearn", ["", "accuracy", "RAM, bytes", "instructions a prediction"], rows)

    ours = _export(_small_model(), folder / "few", FEW_ROWS)
    jobs = {"predict": "", "with confidence": "-DCONFIDENCE", "predict and learn": "-DLEARNING"}
    boards = {"Cortex-M4, `-O2`": "mps2", "Cortex-M0, `-Os`": "microbit"}
    rows = [
        [name, *(f"{_count(board, ours, flag)[0]:,}" for flag in jobs.values())]
        for name, board in boards.items()
    ]
    write_table(PAGE, "instructions", ["", *jobs], rows)


def sizes() -> None:
    jobs = {"create, predict, rank, learn and forget": "learning", "predict only": "predicting"}
    rows = [
        [name, bits, f"{found.code:,}", found.stack]
        for name, entry in jobs.items()
        for bits in (16, 8)
        for found in [footprint.measure(entry, bits)]
    ]
    write_table(PAGE, "sizes", ["", "bits", "code, bytes", "stack, bytes"], rows)


def sketches(folder: Path) -> None:
    export_library(library := folder / "libraries/PyartStream")
    rows = []
    for sketch in sorted(library.glob("examples/*/*.ino")):
        elf = emulators.build_sketch(library, sketch, folder / sketch.stem)
        text, variables, bss = map(int, output_of("avr-size", elf).split()[6:9])
        rows.append([sketch.stem, f"{text + variables:,}", f"{variables + bss:,}"])
    write_table(PAGE, "sketches", ["sketch", "flash, of 32,256", "static RAM, of 2,048"], rows)


def _traced(emulator: tuple[str, ...], program: Path, kernel: int) -> int:
    """Instructions a prediction: those of each block that ran, less those of starting up."""
    counts = []
    for n in (0, TRACED):
        log = program.with_name("trace")
        output_of(*emulator, "-d", "in_asm,exec,nochain", "-D", log, program, kernel, n)
        trace = log.read_text()
        blocks = re.findall(r"^IN:.*\n0x(\w+):((?:.+\n)+)", trace, re.MULTILINE)
        lengths = {int(address, 16): listing.count("\n") for address, listing in blocks}
        runs = re.findall(r"^Trace .*\[\w+/(\w+)/", trace, re.MULTILINE)
        counts.append(sum(lengths[int(address, 16)] for address in runs))
    return (counts[1] - counts[0]) // TRACED


def plain_and_neon(folder: Path, architecture: str, bits: int) -> tuple[int, int]:
    """Instructions a prediction."""
    split, (triplet, emulator) = data.pendigits(), TARGETS[architecture]
    export(ps.StreamARTMAP(bits=bits).fit(split.X, split.y), folder := folder / "neon", frozen=True)
    _write_samples(folder, "int32_t", split.y_test[:TRACED])
    flags = ["-O3", "-fno-tree-vectorize", "-static", f"-I{folder}", "-o", folder / "program"]
    output_of(f"{triplet}-gcc", *flags, *folder.glob("*.c"), PROBES / "trace.c")
    return _traced(emulator, folder / "program", 0), _traced(emulator, folder / "program", 1)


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
