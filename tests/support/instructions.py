"""Counts instructions on emulated CPUs: ours, and those of emlearn's kNN and MLP."""

import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pyart_stream as ps
from pyart_stream.bridge import export
from tests.support import data, emulators, footprint
from tests.support.arm_python import TARGETS
from tests.support.footprint import output_of

PROBES = footprint.ROOT / "tests/c/probes"
SLOTS, NEIGHBOURS = 500, 1  # with three neighbours it is less accurate
EMLEARN_RAM = SLOTS * (16 * 2 + 2 + 8)  # a point, its label and its distance
TICKS_AN_INSTRUCTION = {"microbit": 1.024, "mps2": 1.6}  # with -icount shift=6
HIDDEN = 44  # units, which make the MLP as large as our model
TRACED = 5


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


def export_with_samples(model: ps.StreamARTMAP, folder: Path, rows: int | None = None) -> Path:
    """With the test rows, whose labels become the board's ids: the order in which they came."""
    split = data.pendigits()
    ids = {label: id_ for id_, label in enumerate(dict.fromkeys(split.y.tolist()))}
    export(model, folder)
    _write_samples(folder, "int32_t", np.array([ids[label] for label in split.y_test[:rows]]))
    return folder


def count_on(board: str, folder: Path, flags: str) -> tuple[int, float]:
    """Instructions a sample, and accuracy."""
    elf = emulators.build_cortex_m(
        board, folder / "count.elf", MODEL=folder, MAIN=PROBES / "count.c", CFLAGS=flags
    )
    with emulators.counting(board, elf) as process:
        ticks, right, n = map(int, process.stdout.readline().split())
    return round(ticks / TICKS_AN_INSTRUCTION[board] / n), right / n


def emlearn_on_m4(folder: Path) -> Result:
    split = data.pendigits()
    (folder := folder / "emlearn").mkdir()
    lessons = _table("lessons", "int16_t", split.X[:SLOTS], split.y[:SLOTS])
    _write_samples(folder, "int16_t", split.y_test, lessons)
    # It is not imported, which would make NumPy raise on underflow.
    headers = distribution("emlearn").locate_file("emlearn")
    flags = f"-DEMLEARN -DSLOTS={SLOTS} -DNEIGHBOURS={NEIGHBOURS} -w -isystem {headers}"
    name = f"emlearn's 1-NN, keeping {SLOTS} rows"
    return Result(name, EMLEARN_RAM, *count_on("mps2", folder, flags))


def network_on_m4(folder: Path) -> Result:
    """It has the FPU, and is spared the softmax. For benchmarks, since it imports emlearn."""
    from sklearn.neural_network import MLPClassifier

    split = data.pendigits()
    mlp = MLPClassifier([HIDDEN], max_iter=1000, random_state=0).fit(split.X / 100, split.y)
    mlp.coefs_[0], mlp.out_activation_ = mlp.coefs_[0] / 100, "identity"
    import emlearn

    (folder := folder / "network").mkdir()
    code = emlearn.convert(mlp).save(name="network")
    (folder / "network.h").write_text(code)
    _write_samples(folder, "int16_t", split.y_test)
    flags = f"-DNETWORK -w -isystem {emlearn.includedir} -mfloat-abi=softfp -mfpu=fpv4-sp-d16"
    flags += " -Wl,--unresolved-symbols=ignore-all"  # of the activations that it does not use
    floats = sum(x.size for x in (*mlp.coefs_, *mlp.intercepts_)) + 2 * HIDDEN
    return Result("emlearn's MLP, trained offline", 4 * floats, *count_on("mps2", folder, flags))


def small_model() -> ps.StreamARTMAP:
    split = data.pendigits()
    return ps.StreamARTMAP(memory=EMLEARN_RAM // 4, bits=8).fit(split.X, split.y)


def ours_on_m4(folder: Path) -> Result:
    model = small_model()
    name = f"ours, {model.n_categories_} boxes of 8 bits"
    return Result(
        name, model.nbytes, *count_on("mps2", export_with_samples(model, folder / "ours"), "")
    )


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
