"""The two C files that hold an exported model. Users' text goes only into string literals."""

import math
import zlib
from collections.abc import Iterable, Sequence
from string import ascii_letters, digits
from typing import Any, NamedTuple

import numpy as np

from .._core.device import Front, Shape
from .._core.engine import CERTAIN
from ..models.columns import Columns
from .image import name_of
from .project import core_symbol, needs_of

_PLAIN = frozenset((ascii_letters + digits + " _-+.,:;()[]=<>").encode())
_LINE = 96
_LONGEST_LITERAL = 4095  # that C99 promises to take


class Description(NamedTuple):
    """`memory` is the bytes of RAM in the device's block."""

    name: str
    shape: Shape
    front: Front | None
    channels: Columns
    labels: Sequence[Any]
    min_confidence: float
    memory: int
    frozen: bool

    @property
    def macro(self) -> str:
        return self.name.upper()


def c_text(text: str) -> str:
    """An expression for the text, with none of its quotes, backslashes, trigraphs or comments."""
    data = name_of(text)
    if len(data) > _LONGEST_LITERAL:
        return "(const char *)(const unsigned char[]){" + ",".join(map(str, data + b"\0")) + "}"
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in data) + '"'


def _rows(items: Iterable[str]) -> str:
    return "".join(f"    {item},\n" for item in items)


def _numbers(data: bytes, width: int = 1) -> str:
    """Lines of little-endian integers of this many bytes."""
    text = np.frombuffer(data, f"<u{width}").astype(f">u{width}").tobytes().hex(",", width)
    step = (2 * width + 1) * (_LINE // (2 * width + len("0x, ")))
    lines = (text[at : at + step - 1] for at in range(0, len(text), step))
    return _rows("0x" + line.replace(",", ", 0x") for line in lines)


def _texts(name: str, texts: Iterable[Any]) -> str:
    items = ["NULL" if text is None else c_text(text) for text in texts]
    return f"const char *const {name}[] = {{\n{_rows([*items, 'NULL'])}}};\n"


def header(about: Description) -> str:
    front = about.front
    rate, threshold = front.rate / 1000 if front else 0.0, math.ceil(about.min_confidence * CERTAIN)
    return f"""\
#ifndef {about.macro}_H
#define {about.macro}_H

#include "art.h"

#ifdef __cplusplus
extern "C" {{
#endif

#define {about.macro}_FROZEN {int(about.frozen)}
#define {about.macro}_FRONT_END ART_FRONT_{front.kind.upper() if front else "NONE"}
#define {about.macro}_INPUTS {about.shape.n_inputs} /* values in a sample */
#define {about.macro}_CHANNELS {about.channels.count} /* values in a raw row */
#define {about.macro}_CLASSES {len(about.labels)}
#define {about.macro}_RATE {rate} /* rows a second when taught; 0 if unknown */
#define {about.macro}_MIN_CONFIDENCE {threshold} /* out of ART_CERTAIN */
#define {about.macro}_NEEDS {needs_of(about.shape, front):#x} /* see ART_NEEDS in art.c */

/* Call this first. Unless the model is frozen, one that was saved in the storage comes before the
 * exported one. The storage may be NULL. ART_ERR_ARG: the program's art.c is from an export that
 * left out what this model needs. */
art_status {about.name}_begin(const art_storage *storage);

/* For the art_device calls in art.h. Raw rows are floats; for int32_t rows, set its row_type and
 * call art_device_interrupt. */
extern art_device {about.name};

/* As exported, each with a NULL at its end: the labels by id, and the channels in their order. */
extern const char *const {about.name}_labels[];
extern const char *const {about.name}_channels[];

/* The number that stands for each text of a categorical input. Pass it as int32_t or double. */
#ifndef PYART_CODE_DEFINED
#define PYART_CODE_DEFINED
typedef struct {{
    uint16_t input;
    const char *text;
    int32_t code;
}} pyart_code;
#endif
extern const pyart_code {about.name}_codes[];

#ifdef __cplusplus
}}
#endif

#endif
"""


def _common(about: Description) -> str:
    channels = about.channels
    codes = [
        f"{{{column}, {c_text(text)}, {channels.code(column, index)}}}"
        for column, texts in channels.vocabularies.items()
        for index, text in enumerate(texts)
    ]
    listed = f"&art_{about.front.kind}_front_end, " if about.front else ""
    return f"""\
#include "{about.name}.h"

extern const uint16_t {core_symbol()};
#define ART_CORE_LACKS ({about.macro}_NEEDS & ~{core_symbol()})

{_texts(f"{about.name}_labels", about.labels)}
{_texts(f"{about.name}_channels", map(channels.name, range(channels.count)))}
const pyart_code {about.name}_codes[] = {{
{_rows([*codes, "{0, NULL, 0}"])}}};

static const art_front_end *const art_listed[] = {{{listed}NULL}};

static uint8_t art_memory[{about.memory}] __attribute__((aligned(8)));
"""


def _device(about: Description) -> str:
    return f"""\
    .memory = art_memory,
    .memory_bytes = sizeof art_memory,
    .front_ends = art_listed,
    .row_type = ART_FLOAT32,
    .min_confidence = {about.macro}_MIN_CONFIDENCE,"""


def learning_source(about: Description, file: bytes) -> str:
    origin = zlib.adler32(file)  # the CRC of a file that ends in its own CRC is always the same
    return f"""\
{_common(about)}
#ifdef __AVR__
#include <avr/pgmspace.h>
#define BYTE_AT(address) pgm_read_byte(address)
#else
#define PROGMEM
#define BYTE_AT(address) (*(address))
#endif

static const uint8_t art_saved[] PROGMEM = {{
{_numbers(file)}}};

static int art_read_saved(void *context, size_t at, void *bytes, size_t n) {{
    (void)context;
    if (at + n > sizeof art_saved) return 1;
    for (size_t i = 0; i < n; i++) ((uint8_t *)bytes)[i] = BYTE_AT(art_saved + at + i);
    return 0;
}}

art_device {about.name} = {{
{_device(about)}
    .built_in = art_read_saved,
    .origin = {origin:#x},
}};

art_status {about.name}_begin(const art_storage *art_slots) {{
    if (ART_CORE_LACKS) return ART_ERR_ARG;
    {about.name}.storage = art_slots;
    return art_device_restore(&{about.name});
}}
"""


def frozen_source(about: Description, block: bytes, names: bytes, scratch_bytes: int) -> str:
    front = about.front
    placing = "    return ART_OK;"
    if front:
        fields = ", ".join(f".{name} = {getattr(front, name)}" for name in Front._fields[1:])
        placing = f"""\
    {about.name}.front = (art_front){{.kind = {about.macro}_FRONT_END, {fields}}};
    return art_device_place_front(&{about.name}, {scratch_bytes});"""
    return f"""\
{_common(about)}
#if defined(ART_PREDICT_ONLY) && ART_PREDICT_ONLY && {about.macro}_MIN_CONFIDENCE
#error "A minimum confidence needs art_rank, which ART_PREDICT_ONLY leaves out."
#endif
#if defined(__AVR__) || (defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
#error "This CPU cannot read the model in place. Export it without --frozen."
#endif

art_kernel art_fastest_kernel(void);

static const uint64_t art_block[] __attribute__((aligned(8))) = {{
{_numbers(block, 8)}}};

static const uint8_t art_names[] = {{
{_numbers(names)}}};

art_device {about.name} = {{
{_device(about)}
    .scratch = (void *)art_memory,
    .notes = (uint8_t *)art_names,
    .notes_bytes = sizeof art_names,
}};

art_status {about.name}_begin(const art_storage *art_slots) {{
    (void)art_slots;
    if (ART_CORE_LACKS) return ART_ERR_ARG;
    {about.name}.model = (art_model *)art_block;
    art_set_kernel({about.name}.scratch, art_fastest_kernel());
{placing}
}}
"""
