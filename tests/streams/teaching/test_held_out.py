"""Cross-validation by whole lessons."""

import numpy as np

import pyart_stream as ps
from pyart_stream.models.table import Coded, Table
from pyart_stream.streams.teaching.examples import Examples


def record(lessons, label, centre, rows=30):
    values = np.random.default_rng(len(lessons)).normal(centre, 0.01, (rows, len(centre)))
    examples = Examples(Table(values), Coded(np.zeros(rows, np.intp), [label]))
    lessons.catch_up()
    lessons.model.partial_fit(examples.features, examples.labels)
    return lessons.note(examples, label)


def test_lessons_that_are_alike_only_within_themselves_score_badly():
    lessons = ps.Lessons(ps.StreamARTMAP())
    for place in range(10):  # each lesson's neighbours are of the other class
        record(lessons, "ab"[place % 2], [place])
    assert lessons.model.score([[place] for place in range(10)], list("ab" * 5)) >= 0.9
    before = lessons.model.to_bytes()
    for found in lessons.held_out().values():
        assert found.lessons == len(found.by_lesson) == 5
        assert found.right <= 0.6 and found.needs_more
    assert lessons.model.to_bytes() == before


def test_it_names_the_slip_and_the_classes_that_need_more():
    lessons = ps.Lessons(ps.StreamARTMAP())
    for label, centre in [("low", [0, 0]), ("high", [9, 9])] * 3 + [("side", [0, 9])]:
        record(lessons, label, centre)
    slip = record(lessons, "low", [9, 9], rows=3)
    found = lessons.held_out()
    assert found["low"].by_lesson[slip] == {"high": 1.0}
    assert found["low"].answers == {"low": 0.75, "high": 0.25}
    assert (found["side"].right, found["side"].needs_more) == (None, True)
    lessons.remove(slip)
    lessons.forget("side")
    found = {label: (x.right, x.needs_more) for label, x in lessons.held_out().items()}
    assert found == {"low": (1.0, False), "high": (1.0, False)}


def test_a_lone_class_gets_no_score():
    lessons = ps.Lessons(ps.StreamARTMAP())
    for _ in range(3):
        record(lessons, "normal", [1])
    assert [(x.right, x.needs_more) for x in lessons.held_out().values()] == [(None, False)]


def test_rows_that_come_after_their_lesson_was_removed_start_another():
    lessons = ps.Lessons(ps.StreamARTMAP())
    lessons.remove(number := record(lessons, "a", [1]))
    examples = lessons[number].examples[0]
    lessons.model.partial_fit(examples.features, examples.labels)
    assert lessons.note(examples, "a", number) == number + 1
