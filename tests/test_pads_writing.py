"""Whole characters through the virtual pad, and the demo's digits."""

import itertools

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.cli.demo_digits import show_digits
from pyart_stream.streams.ink import read_ink
from pyart_stream.streams.pads import SERIAL_PROTOCOLS
from pyart_stream.streams.pads.writing import characters

virtual = pytest.importorskip("pyart_stream.streams.pads.virtual")


def pendigits(data_dir, part, count):
    return list(itertools.islice(read_ink(data_dir / "ink" / f"pendigits-orig.{part}"), count))


@pytest.mark.parametrize(
    ("protocol", "count"),
    [
        ("isdv4", 50),
        *(pytest.param(name, 500, marks=pytest.mark.slow) for name in SERIAL_PROTOCOLS),
    ],
)
def test_real_ink_through_the_virtual_pad_gives_the_files_answers(data_dir, protocol, count):
    known, digits = pendigits(data_dir, "tra", 300), pendigits(data_dir, "tes", count)
    pen = ps.Recognizer(ps.Ink()).fit(known, [digit.label for digit in known])
    with virtual.VirtualPad(protocol) as pad:
        read = list(characters(pad.play(digit.strokes for digit in digits)))
    assert [[*map(len, x.strokes)] for x in read] == [[*map(len, x.strokes)] for x in digits]
    assert [*map(pen.classify_one, read)] == [*map(pen.classify_one, digits)]


@pytest.mark.slow
def test_the_demos_model_reads_real_peoples_digits_and_never_replaces_a_file(
    data_dir, tmp_path, capsys
):
    path = tmp_path / "my digits.art"
    show_digits(path)
    assert f"pyart-stream pad --model '{path}'" in capsys.readouterr().out
    digits = pendigits(data_dir, "tes", None)
    truth = np.array([str(digit.label) for digit in digits])
    right = ps.load(path).predict(digits) == truth
    assert min(right.mean(), right[truth == "3"].mean()) > 0.9

    ps.Recognizer(ps.Ink()).fit(digits[:1], ["mine"]).save(path)
    show_digits(path)
    assert "left as it is" in capsys.readouterr().out
    assert ps.load(path).classes_.tolist() == ["mine"]
