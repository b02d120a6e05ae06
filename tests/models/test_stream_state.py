"""The default learner against a plain NumPy reading of its documented state and vote."""

import struct
import zlib

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream._core import offline

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
N_FEATURES, N_CLASSES, RECORD_BYTES, PROFILE_BYTES = 7, 3, 10, 22
HEADER = struct.Struct("<3h4H")
FEATURE = np.dtype([("deviation", "<u2"), ("relevance", "<i2"), ("say", "<i2"), ("repeats", "V6")])
FEATURES_AT = HEADER.size + (N_CLASSES + 1) * RECORD_BYTES
DOUBTS_AT = FEATURES_AT + N_FEATURES * FEATURE.itemsize


def taught(bits):
    random = np.random.default_rng(bits)
    X = random.normal(size=(3000, N_FEATURES)) * np.arange(1, N_FEATURES + 1)
    y = np.digitize(X[:, 0] + X[:, 1] + random.normal(0, 0.5, len(X)), [-1, 1])
    X[random.random(X.shape) < 0.03] = np.nan
    return ps.StreamARTMAP(max_categories=600, bits=bits).fit(X[:2500], y[:2500]), X, y


def state_span(model, saved):
    """The learner's own state ends the model section."""
    start = saved.index(b"MODL") + 8
    end = start + int.from_bytes(saved[start - 4 : start], "little")
    assert offline.has_profiles(model._state.engine)
    profiles = (N_CLASSES + 1) * N_FEATURES * PROFILE_BYTES
    return slice(end - profiles - model.n_categories_ - DOUBTS_AT, end)


def with_state(saved, span, state):
    changed = saved[: span.start] + bytes(state) + saved[span.stop : -4]
    return changed + zlib.crc32(changed).to_bytes(4, "little")


def test_the_voters_and_their_shares_follow_the_documented_formula():
    model, X, _ = taught(16)
    saved, engine = model.to_bytes(), model._state.engine
    state = saved[state_span(model, saved)]
    sharpness, _, wariness, *_ = HEADER.unpack_from(state)
    features = np.frombuffer(state, FEATURE, N_FEATURES, FEATURES_AT)
    weights = 2 ** (features["relevance"] / 4096) / features["deviation"]
    doubts = np.frombuffer(state, np.int8, model.n_categories_, DOUBTS_AT) / 32
    boxes = offline.get_boxes(engine)
    low, high = boxes.cells.astype(int).transpose(2, 0, 1)
    standing = np.sqrt(boxes.hits) / 2 ** (doubts * wariness / 4096)
    for row, cells in zip(X[2500:], offline.encode_rows(engine, X[2500:]), strict=True):
        gaps = np.maximum(low - cells[:, 0], cells[:, 0] - high).clip(0) * ~np.isnan(row)
        distances = ((gaps * weights) ** 2).sum(axis=1)
        model.predict_one(row)
        voters = offline.voters(engine)
        nearest = np.array(list(voters))
        assert distances[nearest] == pytest.approx(np.sort(distances)[:8], rel=0.03, abs=1e-4)
        last_of_kin = np.flatnonzero(boxes.labels[nearest] == boxes.labels[nearest[0]])[-1]
        blur = distances[nearest[max(last_of_kin, 1)]] / 32
        votes = standing[nearest] / (distances[nearest] + blur) ** 2 ** (sharpness / 4096)
        assert list(voters.values()) == pytest.approx(votes / votes.sum(), abs=0.03)


@pytest.mark.parametrize("bits", [8, 16])
def test_a_model_with_any_state_goes_on_answering_and_learning(bits):
    model, X, y = taught(bits)
    saved = model.to_bytes()
    span = state_span(model, saved)
    assert with_state(saved, span, saved[span]) == saved
    random = np.random.default_rng(0)
    for _ in range(100):
        words = random.choice([0, 1, 0x7FFF, 0x8000, 0xFFFF], span.stop - span.start).astype("<u2")
        words[HEADER.size // 2 - 1] = N_CLASSES
        odd = ps.from_bytes(with_state(saved, span, words.tobytes()[: len(words)]))
        assert set(odd.test_then_train(X[:50], y[:50])) <= {0, 1, 2}
        assert np.allclose(odd.predict_proba(X[:20]).sum(axis=1), 1)
        assert ps.from_bytes(odd.to_bytes()).to_bytes() == odd.to_bytes()
