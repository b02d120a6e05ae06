"""The model file as a list of sections. The core reads and writes the bytes."""

from collections.abc import Iterator, Sequence
from typing import Any

from . import format1
from ._art import ffi, lib
from .engine import Engine

Section = Engine | tuple[str, bytes]

DAMAGED = "is damaged"
_PROBLEMS = {
    lib.ART_ERR_FOREIGN: "is not a pyart-stream model",
    lib.ART_ERR_VERSION: "was saved by a later pyart-stream, or is damaged",
    lib.ART_ERR_IO: "is cut short or damaged",
    lib.ART_ERR_DAMAGED: DAMAGED,
}
_FRAME_BYTES = 32  # more than the signature, a section's header or the end takes


class FormatError(Exception):
    """Its text completes a sentence that starts with the file's name."""


def write_sections(sections: Sequence[Section]) -> bytes:
    # A model's saved form never reaches twice its size in memory.
    sizes = (2 * part.nbytes if isinstance(part, Engine) else len(part[1]) for part in sections)
    room = sum(sizes) + _FRAME_BYTES * (len(sections) + 1)
    storage = ffi.new_allocator(should_clear_after_alloc=False)("uint8_t[]", room)
    buffer, file = ffi.new("art_buffer *", [storage, room]), ffi.new("art_file *")
    lib.art_open_buffer(file, False, buffer)
    for section in sections:
        if isinstance(section, Engine):
            lib.art_write_model(file, section.model)
        else:
            name, payload = section
            kind = ffi.new("uint32_t *", int.from_bytes(name.encode(), "little"))
            lib.art_file_section(file, kind, ffi.new("uint32_t *", len(payload)))
            lib.art_file_bytes(file, ffi.from_buffer(payload), len(payload))
    if status := lib.art_file_close(file):
        raise RuntimeError(f"the core could not write the model (status {status})")
    return bytes(ffi.buffer(storage, buffer.at))


def open_buffer(data: bytes) -> tuple[Any, tuple[Any, Any]]:
    """A file to read, and its storage and buffer, which must be kept for as long."""
    storage = ffi.from_buffer("uint8_t[]", data)
    buffer, file = ffi.new("art_buffer *", [storage, len(data)]), ffi.new("art_file *")
    lib.art_open_buffer(file, True, buffer)
    return file, (storage, buffer)


def _walk(data: bytes) -> Iterator[tuple[Any, int, memoryview]]:
    data = format1.renumbered(data) if format1.is_format_1(data) else data
    file, (_storage, buffer) = open_buffer(data)
    kind, length = ffi.new("uint32_t *"), ffi.new("uint32_t *")
    while True:
        lib.art_file_section(file, kind, length)
        if kind[0] == lib.ART_SECTION_END:
            break
        yield file, kind[0], memoryview(data)[buffer.at : buffer.at + length[0]]
    if status := lib.art_file_close(file):
        raise FormatError(_PROBLEMS[status])
    if buffer.at != len(data):
        raise FormatError(DAMAGED)


def verify(data: bytes) -> None:
    """Raise FormatError unless the signature, version, sections and checksum are in order."""
    for _ in _walk(data):
        pass


def read_sections(data: bytes) -> list[Section]:
    verify(data)  # first, so that no memory is set aside on the word of a damaged file
    sections: list[Section] = []
    config = ffi.new("art_config *")
    for file, kind, payload in _walk(data):
        if kind != lib.ART_SECTION_MODEL:
            sections.append((kind.to_bytes(4, "little").decode("latin-1"), bytes(payload)))
            continue
        lib.art_read_config(file, config)
        if file.status:
            continue
        if format1.is_format_1(data):
            sections += filter(None, [format1.read_network(file, config, payload)])
        else:
            engine = Engine(config)
            lib.art_read_model(file, engine.model)
            sections.append(engine)
    return sections
