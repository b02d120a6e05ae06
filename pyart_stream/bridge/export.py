"""Writing a model, with the core, as C sources or as an Arduino library."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .._core.device import Shape, block_of, bytes_on_board, front_of, shape_of
from .._core.link import WIRE_TYPES
from .._core.refill import trimmed
from .._files import FilePath
from ..models import Learner
from ..models.answers import FAMILIAR
from ..models.estimator import number, whole
from ..streams.learning import classes_of
from . import generate, image, project
from .folder import models_in, write_folder
from .image import Image
from .shrink import comparison, shrink

_ROW_TYPE = WIRE_TYPES["<f4"]
_DEVICE_BYTES = 96  # an art_device on a 32-bit CPU, rounded up
_SLOT_HEADER_BYTES = 16  # with the padding of the last write
# Measured with the largest learner and rounded up; the tests check them. Learning has the bridge.
STACK_BYTES = 1000
_CODE_BYTES = {True: 8000, False: 26_000}
_FRONT_CODE_BYTES = {None: 0, "window": 7500, "gesture": 6000, "sound": 6000, "ink": 7000}
_LIBRARY_SHAPE = Shape("stream", 8, 0, 0, 0, 0)  # an AVR's flash has room for one learner


class Exported(NamedTuple):
    """`model` is what was written. `stack` and `code` are upper bounds for a Cortex-M0."""

    model: Learner
    changes: list[str]
    ram: int
    flash: int
    stack: int
    code: int
    slot: int  # bytes of storage for one saved copy; 0 if it is frozen
    full_slot: int = 0  # at most so many, once it has all its categories
    kept: tuple[str, ...] = ()  # build files that are the user's own, and were left alone


def _trimmed(copy: Image) -> Image:
    """A model that will not learn needs no spare room."""
    if shape_of(copy.engine).bits:
        copy.engine = trimmed(copy.engine)
    return copy


def _needs(copy: Image, frozen: bool) -> int:
    """The bytes of the model and all around it, in RAM and, if it is frozen, in flash."""
    notes = (
        image.names_table(image.labels_of(copy.texts)) if frozen else image.pack_notes(copy.texts)
    )
    room = 0 if frozen else image.working_room(copy.engine.n_inputs, len(notes))
    used = bytes_on_board(copy.to_bytes(notes), copy.engine, _ROW_TYPE) + room
    return used + -used % 8 + _DEVICE_BYTES


def export(
    model: Learner,
    folder: FilePath,
    *,
    frozen: bool = False,
    memory: int | None = None,
    min_confidence: float | None = None,
    check: Any = None,
    arduino: bool = False,
    name: str = project.DEFAULT_NAME,
) -> Exported:
    """Write a model or Recognizer as C sources that need nothing else.

    Args:
        frozen: Read the model in place from flash, and never learn.
        memory: Shrink the model to this many bytes of RAM, or of flash and RAM if it is frozen.
        min_confidence: The firmware gives no answer below this. With one class it is 0.5 unless
            given, and otherwise 0.
        check: Samples on which a shrunk model is compared with the whole one, for `changes`.
        arduino: Lay the folder out as an Arduino library, with example sketches.
        name: That of the model's files, symbols and CMake target. Models of different names can
            share a folder or a program.
    """
    name = project.checked_name(name)
    if min_confidence is None:
        min_confidence = FAMILIAR * (model.supervised and len(classes_of(model)) == 1)
    min_confidence = number("min_confidence", min_confidence, 0, 1)
    if frozen and arduino:
        raise ValueError("A frozen model needs no library. Export it into the sketch's src folder.")
    changes: list[str] = []
    if memory is not None and not (frozen and _needs(_trimmed(Image(model)), True) <= memory):
        needs = partial(_needs, frozen=frozen)
        compare = None if check is None else partial(comparison, model, check, min_confidence)
        model, changes = shrink(
            model, whole("memory", memory, 1, 2**63 - 1), needs, compare=compare
        )
    copy = _trimmed(Image(model)) if frozen else Image(model)
    file, labels = copy.to_bytes(), image.labels_of(copy.texts)
    block, names = block_of(copy.engine), image.names_table(labels)
    flash = len(block) + len(names) if frozen else len(file)
    ram = _needs(copy, frozen) - flash * frozen
    shape = shape_of(copy.engine)
    about = generate.Description(
        name,
        shape,
        front_of(file),
        image.channels_of(model),
        labels,
        min_confidence,
        ram - _DEVICE_BYTES,
        frozen,
    )

    source = (
        generate.frozen_source(about, block, names, copy.engine.nbytes - len(block))
        if frozen
        else generate.learning_source(about, file)
    )
    files = {f"{name}.h": generate.header(about), f"{name}.c": source}
    kept = _write(Path(folder), files, {name: project.needs_of(shape, about.front)}, arduino)
    code = _CODE_BYTES[frozen] + _FRONT_CODE_BYTES[about.front and about.front.kind]
    slot = 0 if frozen else len(file) + _SLOT_HEADER_BYTES
    full_slot = slot and copy.bytes_when_full() + _SLOT_HEADER_BYTES
    return Exported(model, changes, ram, flash, STACK_BYTES, code, slot, full_slot, tuple(kept))


def _write(folder: Path, files: dict[str, str], needs: dict[str, int], arduino: bool) -> list[str]:
    """With a core that also serves the models that are there already."""
    needs = models_in(folder / "src" if arduino else folder) | needs
    if not files:
        needs.pop(project.DEFAULT_NAME, None)  # the bare library takes its place
    if len({name.lower() for name in needs}) < len(needs):
        raise ValueError(f"{folder} has a model whose name differs from this one only in case.")
    if not arduino:
        return write_folder(
            folder, files | project.core_files(needs), project.build_files(needs), needs
        )
    core = project.core_files(needs, 0 if files else project.needs_of(_LIBRARY_SHAPE, None))
    sources = {f"src/{name}": text for name, text in (files | core).items()}
    return write_folder(folder, project.arduino_files() | sources, {}, needs)


def export_library(folder: FilePath) -> None:
    """Write the Arduino library with no model, for sketches that make or receive their own."""
    _write(Path(folder), {}, {}, arduino=True)
