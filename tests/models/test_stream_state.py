"""The default learner against a plain NumPy reading of its documented state and vote."""

import struct
import zlib

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core import offline

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
HEADER = struct.Struct("<6h7Hh")
FEATURE = np.dtype([("variance", "<u4"), ("mean", "<u2"), ("relevance", "<i2"), ("weight", "<u2")])
N_FEATURES = 7


def taught(bits):
    random = np.random.default_rng(bits)
    X = random.normal(size=(3000, N_FEATURES)) * np.arange(1, N_FEATURES + 1)
    y = np.digitize(X[:, 0] + X[:, 1] + random.normal(0, 0.5, len(X)), [-1, 1])
    X[random.random(X.shape) < 0.03] = np.nan
    return ps.StreamARTMAP(max_categories=150, bits=bits).fit(X[:2500], y[:2500]), X, y


def state_span(model, saved):
    """The learner's own state ends the model section."""
    start = saved.index(b"MODL") + 8
    end = start + int.from_bytes(saved[start - 4 : start], "little")
    return slice(end - HEADER.size - N_FEATURES * FEATURE.itemsize - model.n_categories_, end)


def with_state(saved, span, state):
    changed = saved[: span.start] + bytes(state) + saved[span.stop : -4]
    return changed + zlib.crc32(changed).to_bytes(4, "little")


@pytest.mark.parametrize("bits", [8, 16])
def test_the_voters_and_their_shares_follow_the_documented_formula(bits):
    model, X, _ = taught(bits)
    saved, engine = model.to_bytes(), model._state.engine
    state = saved[state_span(model, saved)]
    gain, reach, sharpness, wariness, *_ = HEADER.unpack_from(state)
    weights = np.frombuffer(state, FEATURE, N_FEATURES, HEADER.size)["weight"]
    doubts = np.frombuffer(state[-model.n_categories_ :], np.uint8) / 32
    boxes = offline.get_boxes(engine)
    low, high = boxes.cells.astype(int).transpose(2, 0, 1)
    standing = (8 * np.minimum(boxes.hits, 64) - 7.0) ** 0.27 / 2 ** (doubts * wariness / 4096)
    blur = 2 ** ((gain + reach) / 256) / 10
    for row, cells in zip(X[2500:], offline.encode_rows(engine, X[2500:]), strict=True):
        gaps = np.maximum(low - cells[:, 0], cells[:, 0] - high).clip(0) * ~np.isnan(row)
        distances = ((gaps * weights >> (15 if bits == 16 else 0)) ** 2).sum(axis=1)
        nearest = np.argsort(distances, kind="stable")[:8]
        votes = standing[nearest] / (distances[nearest] + blur) ** (sharpness / 4096)
        model.predict_one(row)
        voters = offline.voters(engine)
        assert list(voters) == nearest.tolist()
        assert list(voters.values()) == pytest.approx(votes / votes.sum(), abs=0.02)


@pytest.mark.parametrize("bits", [8, 16])
def test_weights_that_could_overflow_a_distance_are_refused(bits):
    model, _, _ = taught(bits)
    saved = model.to_bytes()
    span = state_span(model, saved)
    state = bytearray(saved[span])
    assert with_state(saved, span, state) == saved
    np.frombuffer(state, FEATURE, N_FEATURES, HEADER.size)["weight"] = 2 ** (bits - 1) - 1
    with pytest.raises(ValueError, match="damaged"):
        ps.from_bytes(with_state(saved, span, state))


@pytest.mark.parametrize("bits", [8, 16])
def test_a_model_with_any_header_goes_on_answering_and_learning(bits):
    model, X, y = taught(bits)
    saved = model.to_bytes()
    span = state_span(model, saved)
    random = np.random.default_rng(0)
    for _ in range(100):
        header = random.choice([0, 1, 0x7FFF, 0x8000, 0xFFFF], HEADER.size // 2).astype("<u2")
        odd = ps.from_bytes(with_state(saved, span, header.tobytes() + saved[span][HEADER.size :]))
        assert set(odd.test_then_train(X[:50], y[:50])) <= {0, 1, 2}
        assert np.allclose(odd.predict_proba(X[:20]).sum(axis=1), 1)
        assert ps.from_bytes(odd.to_bytes()).to_bytes() == odd.to_bytes()
