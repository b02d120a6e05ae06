"""A model file as a board keeps it: front end, model, and notes that hold all the rest.

The notes are the labels as text, for the firmware, and then the host's JSON sections, deflated so
that they take some 60 bytes of an Uno's EEPROM.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from .._core.container import DAMAGED, FormatError, Section, read_sections, write_sections
from .._core.device import NOTES, Front, front_of, shape_of
from .._core.engine import Engine, EngineLike
from .._core.format1 import OldStream
from .._core.front import SECTION as FRONT
from .._core.link import BoardError
from ..models import Learner, StreamARTMAP
from ..models.columns import Columns
from ..models.front_end import FrontEnd
from ..models.inputs import printed
from ..models.model import as_json
from ..recognize import Gesture, Ink, Recognizer, Sound, Window
from ..recognize.loading import build

Texts = dict[str, bytes]

# Primes the deflater. It is part of the link's version, and may not change without that.
_COMMON_TEXT = (
    b'RECO{"front_end":"window","params":{"hop":,"size":"gesture","params":{"points":8,"rest":24},'
    b'"rate":0}\n"alpha":0.001,"beta":1.0,"choice":"weber","epochs":1,"match_tracking":"MT+",'
    b'"vigilance":0.0"max_classes":"names":["notes":{"label":{"name":"label","slot":'
    b'PARM{"algorithm":"stream","facts":{},"notes":{},"params":{"bits":16,"bits":8,"categorical":null,'
    b'"max_categories":null,"max_values":16,"memory":null,"ranges":null}}\n'
    b'COLS{"count":,"names":null,"text":[]}\nLABL{"labels":["'
)
_RAW_DEFLATE = -15
_MAX_TEXT_BYTES = 1 << 26
_LABEL_ROOM = 32  # for labels that are taught later
_MESSAGE_HEAD = 16  # with its alignment
_INK_CHANNELS = Columns(3, ("x", "y", "pen"), {})


class UnreadableModelError(BoardError):
    """A board's model file is sound, but makes no model on the host."""


def texts_of(sections: Iterable[Section]) -> Texts:
    return {part[0]: part[1] for part in sections if isinstance(part, tuple) and part[0] != FRONT}


def labels_of(texts: Texts) -> list[Any]:
    return list(json.loads(texts["LABL"])["labels"])


def channels_of(model: Learner) -> Columns:
    """The values in a raw row on a board."""
    columns = model._fitted().columns
    if model.front_end is None:
        return columns
    return _INK_CHANNELS if model.front_end.kind == "ink" else model.front_end._channels(columns)


def name_of(label: Any) -> bytes:
    """C text cannot hold a zero, so U+FFFD stands for it."""
    return printed(label).replace("\0", "\ufffd").encode(errors="replace")


def names_table(labels: Sequence[Any]) -> bytes:
    """As `art_device_label` reads them."""
    names = (b"" if label is None else name_of(label) for label in labels)
    return len(labels).to_bytes(2, "little") + b"".join(name + b"\0" for name in names)


def pack_notes(texts: Texts) -> bytes:
    names = names_table(labels_of(texts))
    packer = zlib.compressobj(9, wbits=_RAW_DEFLATE, zdict=_COMMON_TEXT + names)
    lines = b"\n".join(name.encode() + text for name, text in texts.items())
    return names + packer.compress(lines) + packer.flush()


def unpack_notes(notes: bytes) -> Texts:
    packed = notes[2:].split(b"\0", int.from_bytes(notes[:2], "little"))[-1]
    names = notes[: len(notes) - len(packed)]
    unpacker = zlib.decompressobj(_RAW_DEFLATE, _COMMON_TEXT + names)
    lines = unpacker.decompress(packed, _MAX_TEXT_BYTES).split(b"\n")
    return {line[:4].decode(): line[4:] for line in lines}


def working_room(n_inputs: int, notes_bytes: int) -> int:
    """The free memory in which the bridge gathers a sample, or notes with a new label."""
    return _MESSAGE_HEAD + _LABEL_ROOM + max(8 * n_inputs, notes_bytes + _LABEL_ROOM)


class Image:
    """A copy of a model or Recognizer, taken apart."""

    def __init__(self, model: Learner) -> None:
        sections = read_sections(model.to_bytes())
        engines = [part for part in sections if isinstance(part, Engine)]
        texts = [part for part in sections if isinstance(part, tuple)]
        if len(engines) > 1 or model.model_._widths:
            raise ValueError(
                "This model is several networks, and a board runs only one. Train a single "
                "network, such as the default learner."
            )
        if not engines:
            raise ValueError("This model has learned nothing yet, so its inputs are not known.")
        self.engine, self.texts = engines[0], texts_of(texts)
        self._front = [part for part in texts if part[0] == FRONT]

    def to_bytes(self, notes: bytes | None = None) -> bytes:
        notes = pack_notes(self.texts) if notes is None else notes
        return write_sections([*self._front, self.engine, (NOTES, notes)])

    def bytes_when_full(self) -> int:
        """A bound on the file, since a category takes no more there than it does in memory."""
        shape, engine = shape_of(self.engine), self.engine
        held = {"max_categories": max(engine.count, 1)} if shape.bits else {}
        if shape.learner == "stream":  # the profiles of classes to come are in no file yet
            held["max_classes"] = 0
        spare = engine.nbytes - engine.bytes_if(held)
        return len(self.to_bytes()) + spare + _LABEL_ROOM

    def model(self) -> Any:
        return build([*self.texts.items(), self.engine])


def name_the_unnamed(labels: list[Any], ids: Iterable[int]) -> None:
    """Classes that a board was taught with no host are called by their numbers."""
    taken = set(labels)
    for id_ in ids:
        labels.extend([None] * (id_ + 1 - len(labels)))
        if labels[id_] is None:
            name: Any = id_
            while name in taken:
                name = f"board {name}"
            labels[id_] = name


def model_from(notes: bytes, engine: EngineLike, used: Iterable[int]) -> Learner:
    """The model or Recognizer around a board's engine, whose classes have the ids `used`."""
    try:
        texts = unpack_notes(notes)
        labels = labels_of(texts)
        labels += [None] * (engine.label_limit - len(labels))
        name_the_unnamed(labels, used)
        texts["LABL"] = as_json({"labels": labels}).encode()
        model: Learner = build([*texts.items(), engine])
    except (zlib.error, LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise UnreadableModelError(
            "The board's notes on its labels and columns are damaged."
        ) from error
    return model


def split(data: bytes) -> tuple[bytes, Engine]:
    """The notes and engine in a board's model file."""
    sections = read_sections(data)
    engines = [part for part in sections if isinstance(part, Engine)]
    if len(engines) != 1:
        raise FormatError(DAMAGED)
    (engine,) = engines
    return texts_of(sections).get(NOTES) or pack_notes(_describe(data, engine)), engine


def _front_end_of(front: Front) -> FrontEnd:
    if front.kind == "window":
        return Window(front.size, front.hop, "fine" if front.options else "basic")
    if front.kind == "sound":
        return Sound(front.rate // 1000, front.hop / 1000)
    return Gesture(front.size, front.hop) if front.kind == "gesture" else Ink()


def _describe(data: bytes, engine: Engine) -> Texts:
    """The host's sections for a model that a firmware made by itself."""
    shape, front = shape_of(engine), front_of(data)
    if not (shape.learner == "stream" or isinstance(engine, OldStream)) or shape.n_nominal:
        raise UnreadableModelError(
            "The board made its own model, and of those only the default learner on amounts can "
            "be read. A push can replace it."
        )
    model: Learner = StreamARTMAP(max_categories=shape.max_categories, bits=shape.bits)
    if front:
        model = Recognizer(_front_end_of(front), model)
        model.rate = front.rate / 1000 or None
    texts = texts_of(read_sections(model.to_bytes()))
    return texts | {
        "PARM": as_json(json.loads(texts["PARM"]) | {"facts": {}}).encode(),
        "COLS": as_json(Columns(shape.n_inputs, None, {}).to_json()).encode(),
        "LABL": b'{"labels":[]}',
    }
