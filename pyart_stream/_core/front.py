"""The front end's section of the model file, which a board reads too."""

from typing import Any

from ._art import ffi, lib

SECTION = "FRNT"
_SECTION_HEADER_BYTES = 8
_ROOM = 64


def front_config(kind: str, **fields: int) -> Any:
    return ffi.new("art_front *", {"kind": getattr(lib, f"ART_FRONT_{kind.upper()}"), **fields})


def front_section(kind: str, rate: int, fields: dict[str, int]) -> tuple[str, bytes]:
    storage = ffi.new("uint8_t[]", _ROOM)
    buffer, file = ffi.new("art_buffer *", [storage, _ROOM]), ffi.new("art_file *")
    lib.art_open_buffer(file, False, buffer)
    start = buffer.at + _SECTION_HEADER_BYTES
    lib.art_file_front(file, front_config(kind, **{"rate": rate} | fields))
    return SECTION, ffi.buffer(storage)[start : buffer.at]
