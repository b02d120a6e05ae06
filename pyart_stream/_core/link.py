"""The board link's frames and codes, from the same C that runs on the board."""

from enum import IntEnum, IntFlag
from typing import Any

from ._art import ffi, lib

VERSION: int = lib.ART_LINK_VERSION
PAYLOAD: int = lib.ART_LINK_PAYLOAD
FRAME_BYTES: int = lib.ART_FRAME_BYTES
FIRST: int = lib.ART_LINK_FIRST
MORE: int = lib.ART_LINK_MORE
REPLY: int = lib.ART_LINK_REPLY

# NumPy's name for each type that a value can travel as, narrowest first.
WIRE_TYPES: dict[str, int] = {
    "<i1": lib.ART_WIRE_INT8,
    "<i2": lib.ART_WIRE_INT16,
    "<i4": lib.ART_INT32,
    "<f4": lib.ART_FLOAT32,
    "<f8": lib.ART_FLOAT64,
}


class Command(IntEnum):
    HELLO = lib.ART_DO_HELLO
    INFO = lib.ART_DO_INFO
    PREDICT = lib.ART_DO_PREDICT
    LEARN = lib.ART_DO_LEARN
    ROWS = lib.ART_DO_ROWS
    FORGET = lib.ART_DO_FORGET
    READ_MODEL = lib.ART_DO_READ_MODEL
    WRITE_MODEL = lib.ART_DO_WRITE_MODEL
    SAVE = lib.ART_DO_SAVE
    READ_NOTES = lib.ART_DO_READ_NOTES
    WRITE_NOTES = lib.ART_DO_WRITE_NOTES


class Flag(IntFlag):
    UPLOADING = lib.ART_INFO_UPLOADING
    UNSAVED = lib.ART_INFO_UNSAVED
    FLOATS = lib.ART_INFO_FLOATS
    NOMINAL = lib.ART_INFO_NOMINAL
    SMALL_ONLY = lib.ART_INFO_SMALL_ONLY
    NO_PROFILES = lib.ART_INFO_NO_PROFILES
    LEAN = lib.ART_INFO_LEAN


class BoardError(OSError):
    """A board does not answer, or refuses what was asked."""


class BoardFullError(BoardError):
    """A board's memory or storage is too small."""


_REFUSALS = {
    lib.ART_ERR_ARG: "its firmware cannot take this model or these values",
    lib.ART_ERR_SPACE: "it has too little room",
    lib.ART_ERR_VALUE: "a value is infinite or out of range",
    lib.ART_ERR_CLASS: "its model has no room for another class",
    lib.ART_ERR_FROZEN: "its model is frozen",
    lib.ART_ERR_IO: "the model was cut short, or the storage failed",
    lib.ART_ERR_VERSION: "its firmware is too old for this model",
    lib.ART_LINK_UNGREETED: "it has restarted, and lost what it had not saved. Connect again",
    lib.ART_LINK_UNKNOWN: "its firmware was built without what that needs",
    lib.ART_LINK_NO_MODEL: "it has no model. Push one first",
    lib.ART_LINK_OUT_OF_TURN: "the transfer was broken off",
    lib.ART_LINK_NO_RANKS: "its firmware has no room for confidences. Use predict or predict_one",
    lib.ART_LINK_NO_LEARNING: "its firmware has no room for learning. Teach the model, and push it",
}


def seal(body: bytes) -> bytes:
    frame = ffi.new("uint8_t[]", FRAME_BYTES)
    if len(body) > PAYLOAD + 3:
        raise ValueError("the body does not fit a frame")
    ffi.memmove(frame + lib.ART_FRAME_BODY, body, len(body))
    return bytes(ffi.buffer(frame, lib.art_frame_seal(frame, len(body))))


def unseal(between_zeros: bytes) -> bytes | None:
    """A frame's body, or None if the frame is damaged."""
    frame = bytearray(between_zeros)
    length = lib.art_frame_open(ffi.from_buffer("uint8_t[]", frame), len(frame))
    return None if length < 0 else bytes(frame[:length])


def asks_for_repeat(reply: bytes) -> bool:
    return bool(_status(reply) == lib.ART_LINK_GARBLED)


def payload_of(reply: bytes, port: str, command: Command) -> bytes:
    """What follows a reply's status, unless that is a refusal."""
    if status := _status(reply):
        kind = BoardFullError if status == lib.ART_ERR_SPACE else BoardError
        reason = _REFUSALS.get(status, "the model arrived damaged")
        asked = command.name.lower().replace("_", " ")
        raise kind(f"The board on {port} refused '{asked}': {reason}.")
    return reply[3:]


def _status(reply: bytes) -> int:
    return int.from_bytes(reply[2:3], "little", signed=True)


def names_in(mask: int, enum: str, prefix: str, *, by_shift: bool = False) -> list[str]:
    """The members of one of the core's enums that a mask has bits for."""
    members: dict[int, Any] = ffi.typeof(enum).elements
    return [
        name.removeprefix(prefix).lower()
        for value, name in sorted(members.items())
        if mask & (1 << value if by_shift else value)
    ]
