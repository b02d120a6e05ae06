"""Networks of file format 1, which the core itself does not read."""

import struct
import zlib
from typing import Any

import numpy as np

from ._art import ffi, lib
from .engine import Engine, Floats, Ids, doubles, fraction, ids
from .offline import top_cell

_VERSION = slice(8, 12)
_STREAM_HEAD = struct.Struct("<3h22x")  # gain, reach and sharpness; the rest is of no use now
_STREAM_FEATURE = np.dtype([("statistics", "V8"), ("weight", "<u2")])
_BIT, _FINE = 256, 4096  # the units of its logarithms, and of its sharpness
_STRANGE = 700  # this far past its reach, a sample was half familiar


class OldStream(Engine):
    """The default learner of format 1, with its boxes held as those of a frozen model are."""

    # These are as in art_stream_1, but with a weight for each value of a categorical column.
    weights: Floats
    doubts: bytes
    power: float
    horizon: float


def is_format_1(data: bytes) -> bool:
    return data[_VERSION] == (1).to_bytes(4, "little") and len(data) >= _VERSION.stop + 4


def renumbered(data: bytes) -> bytes:
    """The file under today's version, with a checksum that is right only if its own was."""
    body, checksum = bytearray(data[:-4]), int.from_bytes(data[-4:], "little")
    checksum ^= zlib.crc32(body)
    body[_VERSION] = int(lib.ART_FILE_VERSION).to_bytes(4, "little")
    return bytes(body) + (checksum ^ zlib.crc32(body)).to_bytes(4, "little")


def read_network(file: Any, config: Any, payload: memoryview) -> Engine | None:
    """The rest of a model section, after its config. A fault is left in the file's status."""
    if config.learner == lib.ART_STREAM:
        return _read_stream(file, config, payload)
    engine = Engine(config)
    if config.learner in (lib.ART_CBE, lib.ART_RULE_LIST):
        lib.art_read_model(file, engine.model)
    else:
        lib.art_read_boxes_1(file, engine.model)
        lib.art_read_learner_1(file, engine.model)
    return engine


def _read_stream(file: Any, config: Any, payload: memoryview) -> OldStream | None:
    config.learner, config.beta = lib.ART_FROZEN, fraction(1)
    if not lib.art_model_bytes(config):
        file.status = lib.ART_ERR_DAMAGED
        return None
    old = OldStream(config)
    lib.art_read_boxes_1(file, old.model)
    features, rest = lib.art_feature_count(old.model), payload[len(payload) - file.left :]
    doubts_at = _STREAM_HEAD.size + features * _STREAM_FEATURE.itemsize
    if file.status or len(rest) != doubts_at + old.count:
        file.status = file.status or lib.ART_ERR_DAMAGED
        return None
    weights = np.frombuffer(rest, _STREAM_FEATURE, features, _STREAM_HEAD.size)["weight"]
    old.weights = np.maximum(weights, 1) / (1 if config.bits == 8 else 2**15)
    old.doubts = bytes(rest[doubts_at:])
    gain, reach, sharpness = _STREAM_HEAD.unpack_from(rest)
    old.power, old.horizon = max(sharpness / _FINE, 1), 2 ** ((gain + reach + _STRANGE) / _BIT)
    return old


def convert_stream(engine: Engine, old: OldStream, weights: Floats, words: Ids) -> None:
    """Fill an empty default learner. Each input has a weight, and a cell of `words` in each box."""
    shapes = (engine.n_inputs,), (old.count, engine.n_inputs)
    if old.count > engine.capacity or (weights.shape, words.shape) != shapes:
        raise ValueError("the boxes do not fit the model")
    if (old.n_inputs, top_cell(old)) != (engine.n_inputs, top_cell(engine)):
        raise ValueError("the parameters contradict the model")
    arrays = doubles(weights), ffi.from_buffer("uint8_t[]", old.doubts)
    learned = ffi.new("art_stream_1 *", [*arrays, old.power, old.horizon])
    lib.art_convert_stream_1(engine.model, engine.scratch, old.model, learned, ids(words))
