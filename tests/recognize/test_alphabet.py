"""The shipped alphabet, and what lessons do to it."""

import string
import warnings

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.recognize.loading import ALPHABET
from pyart_stream.recognize.synthetic import write_line
from pyart_stream.streams.ink import read_ink
from scripts import build_alphabet
from tests.support import ink_data, text_trials


def test_it_is_small_knows_print_and_credits_its_data():
    pen = ps.alphabet()
    assert ALPHABET.stat().st_size < 1_000_000
    assert {*string.ascii_letters, *string.digits, *".,'\"!?:;-()"} <= {*pen.classes_}
    assert all(x in pen.notes["credits"] for x in ("UJI", "Alpaydin", "Lake", "CC BY 4.0", "MIT"))


@pytest.mark.slow
def test_the_shipped_file_is_what_the_script_builds(data_dir):
    is_current = build_alphabet.build().to_bytes() == ALPHABET.read_bytes()
    assert is_current, "run: python -m scripts.build_alphabet"


@pytest.mark.slow
@pytest.mark.parametrize(("part", "floor"), [("1b", 0.92), ("1a", 0.96)])
def test_it_reads_capitals_and_digits_that_it_never_saw(data_dir, part, floor):
    with ink_data.unipen_release() as release:
        unseen = list(read_ink(release / "data" / part, report=lambda _: None))[1::6]
    assert text_trials.among_their_kind(ps.alphabet(), unseen) >= floor


@pytest.mark.slow
def test_one_example_of_each_makes_it_better_than_an_empty_model(data_dir):
    before, taught, empty, _ = sum(map(text_trials.after_one_example, text_trials.writers()))
    assert taught > max(before, empty)


@pytest.mark.parametrize(("written", "meant"), ["71", "oe", "TЖ", "a@"])
def test_one_lesson_overrules_it_and_changes_no_other_alphabet(written, meant):
    pen, ink = ps.alphabet(), write_line(written)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pen.learn_one(ink, meant)
    assert ps.from_bytes(pen.to_bytes()).predict_one([x * 1.1 for x in ink]) == meant
    assert ps.alphabet().predict_one(ink) != meant


def test_lessons_count_the_same_one_by_one_in_a_block_and_after_saving():
    lessons = [ps.Character(write_line(x), x, (0, 100)) for x in "aB7,"]
    pen = ps.alphabet()
    for lesson in lessons:
        pen = ps.from_bytes(pen.to_bytes())
        pen.learn_one(lesson, lesson.label)
    assert pen.to_bytes() == ps.alphabet().partial_fit(lessons, list("aB7,")).to_bytes()


def test_writing_lines_tell_it_the_case():
    ink = [ps.Character(write_line(x), lines=(0, 100)) for x in "cCsSwW,'"]
    assert "".join(ps.alphabet().predict(ink)) == "cCsSwW,'"


def test_variants_are_learned_but_counted_as_one_sample():
    pen = ps.Recognizer(ps.Ink(variants=3)).fit([write_line("a"), [[]]], ["a", "b"])
    assert (pen.n_samples_seen_, pen.model_.n_samples_seen_) == (1, 3)
    with pytest.raises(ValueError, match="variants"):
        ps.Recognizer(ps.Ink(variants=6)).learn_one([np.eye(2)], "a")
