"""Reading WAV, checked against SciPy's writer and the `wave` module's, and changing its rate."""

import io
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.io import wavfile

from pyart_stream.streams import InputError, Source
from pyart_stream.streams.resampling import Resampler
from pyart_stream.streams.wav import Format, first_format, read_wav
from tests.support.fuzzing import run_property
from tests.support.sound_data import as_wav

COUNTS = np.random.default_rng(0).integers(-128, 128, (101, 2)) * 256
PLAIN = as_wav(COUNTS)


def read(data, size=1 << 20):
    chunks = [x for at in range(0, len(data), size) for x in (data[at : at + size], b"")]
    items = list(read_wav(Source(chunks, "a.wav")))
    rows = [item for item in items if isinstance(item, np.ndarray)]
    return [item for item in items if isinstance(item, Format)], rows


def counts(data, size=1 << 20):
    return np.concatenate(read(data, size)[1]) * 32768


def by_scipy(values):
    file = io.BytesIO()
    wavfile.write(file, 8000, values)
    return file.getvalue()


@pytest.mark.parametrize(
    "values",
    [
        (COUNTS // 256 + 128).astype("u1"),
        COUNTS.astype("i2"),
        (COUNTS << 16).astype("i4"),
        (COUNTS / 32768).astype("f4"),
        COUNTS / 32768,
    ],
    ids=lambda values: values.dtype.name,
)
@pytest.mark.parametrize("size", [1, 7, 4096])
def test_every_kind_of_sample_has_the_same_scale_in_any_chunks(values, size):
    assert np.array_equal(counts(by_scipy(values), size), COUNTS)


def test_24_bits_in_the_extensible_form_among_other_chunks():
    guid = bytes.fromhex("0100000000001000800000aa00389b71")
    form = struct.pack("<4sIHHIIHHHHI", b"fmt ", 40, 0xFFFE, 2, 8000, 48000, 6, 24, 22, 24, 3)
    samples = (COUNTS << 16).astype("<i4").view("u1").reshape(-1, 4)[:, 1:].tobytes()
    note = b"LIST\3\0\0\0abc\0"
    body = b"WAVE" + note + form + guid + b"data" + struct.pack("<I", len(samples)) + samples + note
    data = b"RIFF" + struct.pack("<I", len(body)) + body
    assert np.array_equal(wavfile.read(io.BytesIO(data))[1] >> 16, COUNTS)
    assert np.array_equal(counts(data, 5), COUNTS)


@pytest.mark.parametrize("claimed", [0, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_recorder_need_not_know_the_length_and_may_stop_mid_sample(claimed):
    data = PLAIN[:40] + struct.pack("<I", claimed) + PLAIN[44:-1]
    assert np.array_equal(counts(data), COUNTS[:-1])


def test_files_may_follow_each_other_even_after_an_odd_length():
    odd = by_scipy(np.full(3, 128, "u1"))
    formats, rows = read(odd + PLAIN + odd + b"\0" + PLAIN)
    assert [form.channels for form in formats] == [1, 2, 1, 2]
    assert list(map(len, rows)) == [3, 101, 3, 101]


def test_looking_at_the_format_loses_nothing():
    for data, expected in ((PLAIN, Format(8000, 2, 2, False)), (b"RIFF,x,y,z,label\n", None)):
        form, source = first_format(Source(data[at : at + 3] for at in range(0, len(data), 3)))
        assert (form, b"".join(source.chunks)) == (expected, data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (PLAIN[:20] + b"\7" + PLAIN[21:], "compressed"),
        (PLAIN[:24] + bytes(4) + PLAIN[28:], "makes no sense"),
        (PLAIN[:36], "no data"),
        (b"RIFX" + PLAIN[4:], "RIFX"),
    ],
    ids=["mu-law", "no rate", "no data", "big-endian"],
)
def test_what_cannot_be_read_is_named(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_no_damage_gives_anything_but_rows_or_a_message():
    def rule(original, changes, size):
        data = bytearray(original)
        for at, byte in changes:
            data[at] = byte
        with suppress(InputError):
            assert not any(np.isinf(rows).any() for rows in read(bytes(data), size)[1])

    run_property(
        rule,
        300,
        original=st.sampled_from([PLAIN, by_scipy(COUNTS.astype("f4"))]),
        changes=st.lists(st.tuples(st.integers(4, 70), st.integers(0, 255)), max_size=6),
        size=st.integers(1, 500),
    )


@pytest.mark.parametrize(("rate", "new"), [(16000, 8000), (44100, 16000), (44100, 48000)])
def test_resampling_keeps_low_tones_and_drops_those_that_would_alias(rate, new):
    def tone(hertz, rate):
        return np.sin(2 * np.pi * hertz * np.arange(rate // 4) / rate)[:, None]

    def resampled(rows, chunks):
        resampler = Resampler(rate, new)
        return np.concatenate(
            [*map(resampler.feed, np.array_split(rows, chunks)), resampler.finish()]
        )

    rows = tone(0.4 * new, rate) + (tone(0.55 * new, rate) if new < rate else 0)
    assert np.array_equal(resampled(rows, 1), resampled(rows, 300))
    assert resampled(rows, 1)[99:-99] == pytest.approx(tone(0.4 * new, new)[99:-99], abs=0.005)
