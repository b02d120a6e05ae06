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

_PLAIN = frozenset((ascii_letters + digits + " _-+.,:;()[]=<>").encode())
_LINE = 96
_LONGEST_LITERAL = 4095  # that C99 promises to take


class Description(NamedTuple):
    """`memory` is the bytes of RAM in the device's block."""

    shape: Shape
    front: Front | None
    channels: Columns
    labels: Sequence[Any]
    min_confidence: float
    memory: int
    frozen: bool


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
    return f"const char *const pyart_model_{name}[] = {{\n{_rows([*items, 'NULL'])}}};\n"


def options(shape: Shape, front: Front | None) -> str:
    """Leaves out of the core what this model does not use, unless the build says otherwise."""
    values = {
        "LEARNERS": f"ART_{shape.learner.upper()}",
        "BITS": shape.bits or 8,
        "WITH_NOMINAL": int(shape.n_nominal > 0),
        "WITH_PROFILES": int(shape.learner == "stream" and shape.max_classes > 0),
        "WITH_FRONT_ENDS": int(front is not None),
    }
    return "".join(f"#ifndef ART_{k}\n#define ART_{k} {v}\n#endif\n" for k, v in values.items())


def header(about: Description) -> str:
    front = about.front
    rate, threshold = front.rate / 1000 if front else 0.0, math.ceil(about.min_confidence * CERTAIN)
    return f"""\
#ifndef PYART_MODEL_H
#define PYART_MODEL_H

#include "art_device.h"

#ifdef __cplusplus
extern "C" {{
#endif

#define PYART_MODEL_FROZEN {int(about.frozen)}
#define PYART_MODEL_FRONT_END ART_FRONT_{front.kind.upper() if front else "NONE"}
#define PYART_MODEL_INPUTS {about.shape.n_inputs} /* values in a sample */
#define PYART_MODEL_CHANNELS {about.channels.count} /* values in a raw row */
#define PYART_MODEL_CLASSES {len(about.labels)}
#define PYART_MODEL_RATE {rate} /* rows a second when taught; 0 if unknown */
#define PYART_MODEL_MIN_CONFIDENCE {threshold} /* out of ART_CERTAIN */

/* Call this first. Unless the model is frozen, one that was saved in the storage comes before the
 * exported one. The storage may be NULL. */
art_status pyart_model_begin(const art_storage *storage);

/* For the calls in art_device.h. Raw rows are floats; for int32_t rows, set its row_type and call
 * art_device_interrupt. */
extern art_device pyart_model;

/* As exported, each with a NULL at its end: the labels by id, and the channels in their order. */
extern const char *const pyart_model_labels[];
extern const char *const pyart_model_channels[];

/* The number that stands for each text of a categorical input. Pass it as int32_t or double. */
typedef struct {{
    uint16_t input;
    const char *text;
    int32_t code;
}} pyart_code;
extern const pyart_code pyart_model_codes[];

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
#include "pyart_model.h"

#include "art_kernel.h"

{_texts("labels", about.labels)}
{_texts("channels", map(channels.name, range(channels.count)))}
const pyart_code pyart_model_codes[] = {{
{_rows([*codes, "{0, NULL, 0}"])}}};

static const art_front_end *const front_ends[] = {{{listed}NULL}};

static uint8_t memory[{about.memory}] __attribute__((aligned(8)));
"""


_DEVICE = """\
    .memory = memory,
    .memory_bytes = sizeof memory,
    .front_ends = front_ends,
    .row_type = ART_FLOAT32,
    .min_confidence = PYART_MODEL_MIN_CONFIDENCE,"""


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

static const uint8_t file[] PROGMEM = {{
{_numbers(file)}}};

static int read_file(void *context, size_t at, void *bytes, size_t n) {{
    (void)context;
    if (at + n > sizeof file) return 1;
    for (size_t i = 0; i < n; i++) ((uint8_t *)bytes)[i] = BYTE_AT(file + at + i);
    return 0;
}}

art_device pyart_model = {{
{_DEVICE}
    .built_in = read_file,
    .origin = {origin:#x},
}};

art_status pyart_model_begin(const art_storage *storage) {{
    pyart_model.storage = storage;
    return art_device_restore(&pyart_model);
}}
"""


def frozen_source(about: Description, block: bytes, names: bytes, scratch_bytes: int) -> str:
    front = about.front
    placing = "    return ART_OK;"
    if front:
        fields = ", ".join(f".{name} = {getattr(front, name)}" for name in Front._fields[1:])
        placing = f"""\
    pyart_model.front = (art_front){{.kind = PYART_MODEL_FRONT_END, {fields}}};
    return art_device_place_front(&pyart_model, {scratch_bytes});"""
    return f"""\
{_common(about)}
#if ART_PREDICT_ONLY && PYART_MODEL_MIN_CONFIDENCE
#error "A minimum confidence needs art_rank, which ART_PREDICT_ONLY leaves out."
#endif
#if defined(__AVR__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "This CPU cannot read the model in place. Export it without --frozen."
#endif

static const union {{
    uint64_t words[{len(block) // 8}];
    art_model model;
}} block = {{{{
{_numbers(block, 8)}}}}};

static const uint8_t names[] = {{
{_numbers(names)}}};

art_device pyart_model = {{
{_DEVICE}
    .model = (art_model *)&block.model,
    .scratch = (void *)memory,
    .notes = (uint8_t *)names,
    .notes_bytes = sizeof names,
}};

art_status pyart_model_begin(const art_storage *storage) {{
    (void)storage;
    pyart_model.scratch->kernel = (uint8_t)art_fastest_kernel();
{placing}
}}
"""
