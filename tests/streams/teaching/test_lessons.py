"""Lessons that can be mended: in Python, across restarts and crashes, and on the command line."""

import sqlite3
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.models import storage
from pyart_stream.streams import InputError, Source
from pyart_stream.streams.ink import read_ink
from pyart_stream.streams.teaching import lessons as store
from pyart_stream.streams.teaching.lesson import replayed
from pyart_stream.streams.teaching.lesson_file import LessonFile
from tests.cli.test_commands import cli, in_a_scratch_folder  # noqa: F401
from tests.cli.test_sensors import text
from tests.recognize.test_sensors import hum
from tests.support.ink_data import synthetic_digits

DIGITS = list(synthetic_digits(3))


def pen():
    return ps.Recognizer(ps.Ink())


def taught(steps, path=None):
    """Each step is (ink, label), and forgets the label if it has no ink."""
    with ps.Lessons(pen(), path) as lessons:
        for ink, label in steps:
            if ink:
                lessons.teach(ink, label)
            elif lessons.model.n_categories_ and label in lessons.model.classes_:
                lessons.forget(label)
    return lessons


def reopened(path="m.art", **options):
    return ps.Lessons(ps.load(path), path, **options)


def by_hand(monkeypatch, model, script, **options):
    """Each step is the lines typed, and the rows that come next."""
    waiting = []

    def chunks():
        for lines, rows in script:
            waiting.append(lines)
            yield from (rows.encode(), b"")

    typed = iter(lambda: waiting.pop() if waiting else [], None)
    monkeypatch.setattr("pyart_stream.streams.keywords.typed_lines", lambda: typed)
    notes, source = [], Source(chunks(), baud=9600)
    list(ps.run(model, source, by_hand=True, report=notes.append, **options))
    return notes


INKS, LABELS = st.sampled_from(DIGITS[:6]), st.sampled_from(["a", "b", 3])


@settings(max_examples=10)
@given(
    st.lists(st.tuples(INKS, LABELS), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.none() | LABELS), max_size=6),
)
def test_after_any_mending_the_model_is_as_if_it_had_been_taught_so(tmp_path_factory, steps, mends):
    lessons, meant = ps.Lessons(pen(), tmp_path_factory.mktemp("mend") / "m.art"), list(steps)
    for step in steps:
        lessons.teach(*step)
        lessons.save()
    for place, label in mends:
        place %= len(steps)
        meant[place] = label and (steps[place][0], label)
        lessons.relabel(place + 1, label) if label else lessons.remove(place + 1)
        assert lessons.model.to_bytes() == taught(filter(None, meant)).model.to_bytes()


def test_a_7_taught_as_1_is_seen_and_mended_after_a_restart():
    right = [(digit, digit.label) for digit in DIGITS]
    taught([*right[:7], (DIGITS[7], "1"), *right[8:]], "m.art")
    with reopened() as lessons:
        (ink,) = lessons[8].ink
        assert all(map(np.array_equal, ink.strokes, DIGITS[7].strokes))
        lessons.relabel(8, "7")
    assert Path("m.art").read_bytes() == taught(right).model.to_bytes()


def test_a_forgotten_class_comes_back_without_losing_later_lessons():
    before, after = [(DIGITS[1], "1"), (DIGITS[2], "2")], [(DIGITS[3], "3")]
    lessons = taught([*before, (None, "1"), *after])
    assert lessons.model.classes_.tolist() == ["2", "3"]
    lessons.remove(3)
    assert lessons.model.to_bytes() == taught(before + after).model.to_bytes()
    lessons.restore(3)
    assert lessons.model.classes_.tolist() == ["2", "3"]


def test_a_lesson_is_not_lost_to_a_class_that_was_forgotten_after_it():
    lessons = taught([(DIGITS[1], "1"), (DIGITS[2], "2"), (None, "1")])
    with pytest.raises(InputError, match="'1' was forgotten after lesson 2"):
        lessons.relabel(2, "1")
    assert lessons.model.classes_.tolist() == ["2"]


def test_one_correction_outweighs_a_habit():
    lessons = ps.Lessons(pen().fit(DIGITS * 20, [digit.label for digit in DIGITS] * 20))
    for digit in DIGITS[:10]:
        lessons.teach(digit, f"not {digit.label}")
        assert lessons.model.predict_one(digit) == f"not {digit.label}"


def test_a_refused_lesson_changes_nothing():
    frozen = ps.Recognizer(ps.Ink(), ps.MicroARTMAP(ranges=(0, 255))).fit(DIGITS[:2], ["0", "1"])
    for model, x, label in ((frozen, DIGITS[2], "2"), (pen(), [], "2"), (pen(), DIGITS[2], 0.5)):
        lessons, before = ps.Lessons(model), model.to_bytes()
        with pytest.raises(ValueError):
            lessons.teach(x, label)
        assert (len(lessons), model.to_bytes()) == (0, before)


def test_past_the_bound_the_oldest_lessons_are_settled_and_the_rest_still_mend(monkeypatch):
    steps = [(digit, digit.label) for digit in DIGITS]
    expected = taught(steps[:-4] + steps[-3:]).model.to_bytes()
    monkeypatch.setattr(store, "MOST_LESSONS", 10)
    with ps.Lessons(pen(), "m.art") as lessons:
        for step in steps:
            lessons.teach(*step)
            lessons.save()
    lessons = reopened()
    assert 10 <= len(lessons) <= 11
    with pytest.raises(InputError, match="no lesson 1"):
        lessons.remove(1)
    lessons.remove(len(steps) - 3)
    assert lessons.model.to_bytes() == expected


@pytest.mark.parametrize("writes", range(3))
def test_a_crash_between_any_two_writes_leaves_a_model_that_its_lessons_fit(writes, monkeypatch):
    steps = [(digit, digit.label) for digit in DIGITS[:3]]
    taught(steps[:2], "m.art")
    lessons, left = reopened(), iter(range(writes))
    lessons.teach(*steps[2])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        for owner, name in ((LessonFile, "write"), (storage, "replace_files")):
            real = getattr(owner, name)
            patch.setattr(owner, name, lambda *x, real=real, **y: (next(left), real(*x, **y)))
        lessons.save()
    kept, lessons = steps if writes else steps[:2], reopened()
    assert lessons.model.to_bytes() == taught(kept).model.to_bytes()
    lessons.remove(1)
    assert lessons.model.to_bytes() == taught(kept[1:]).model.to_bytes()


def test_what_was_learned_by_other_means_is_never_lost_to_a_mend():
    lessons = taught([(DIGITS[1], "1")], "m.art")
    lessons.model.learn_one(DIGITS[2], "2")
    lessons.model.save("m.art")
    notes = []
    for each in (lessons, reopened(report=notes.append)):
        with pytest.raises(InputError, match="no lesson 1"):
            each.remove(1)
        each.remove(each.teach(DIGITS[3], "3").number)
        assert each.model.to_bytes() == Path("m.art").read_bytes()
    assert "other means" in notes[0]


def test_notes_may_change_and_a_backup_or_a_deleted_model_is_respected():
    model = taught([(DIGITS[1], "1")], "m.art").model
    model.notes["owner"] = "me"
    model.save("m.art")
    with reopened() as lessons:
        lessons.relabel(1, "l")
    model = ps.load("m.art")
    assert model.notes == {"owner": "me"}
    with reopened() as lessons:
        lessons.teach(DIGITS[2], "2")
    model.save("m.art")
    assert reopened().model.classes_.tolist() == ["l"]
    Path("m.art").unlink()
    taught([(DIGITS[3], "3")], "m.art")
    assert [(x.number, x.label, len(x.ink)) for x in reopened()] == [(1, "3", 1)]


def test_a_file_that_holds_no_lessons_is_named_and_left_alone():
    taught([(DIGITS[1], "1")], "m.art")
    file = Path("m.art.lessons")
    database = sqlite3.connect("other")
    database.execute("CREATE TABLE mine (x)")
    database.close()
    for content in (file.read_bytes()[:5000], b"my own notes" * 20, Path("other").read_bytes()):
        file.write_bytes(content)
        with pytest.raises(ps.ModelFileError, match=r"m\.art\.lessons.*Move it away"):
            reopened()
        assert file.read_bytes() == content


# ---- A sensor's lessons ----

SENSORS = {
    "rows": (ps.StreamARTMAP, lambda n: text(hum(n, 40))),
    "words": (ps.StreamARTMAP, lambda n: f"{n},dry,1\n{n},w{n},2\n{n + 1},,3\n{n},dry,4\n"),
    "windows": (lambda: ps.Recognizer(ps.Window(16, 16)), lambda n: text(hum(n, 64))),
}


@pytest.mark.parametrize("kind", SENSORS)
def test_a_sensors_lesson_is_relabelled_on_the_command_line(kind, monkeypatch):
    new, rows = SENSORS[kind]
    for path, second in (("m.art", "slip"), ("right.art", "b")):
        script = [([label], rows(n)) for n, label in enumerate(["a", second, "", "c"], 1)]
        by_hand(monkeypatch, new(), script, save=path)
    assert [line.split()[3] for line in cli("lessons m.art").stdout.splitlines()[1:]] == [
        *("a", "slip", "c")
    ]
    assert cli("lessons m.art --relabel 2 b").exit_code == 0
    assert Path("m.art").read_bytes() == Path("right.art").read_bytes()
    shown = cli("lessons m.art --show 2").stdout.splitlines()
    assert len(shown) == reopened()[2].count + 1 and shown[1].endswith(",b")


def test_undo_reaches_an_earlier_run_and_a_watch_for_stuck_values_survives(monkeypatch):
    normal = (["normal"], text(hum(1, 300)))
    by_hand(monkeypatch, right := ps.StreamARTMAP(), [normal])
    by_hand(monkeypatch, ps.StreamARTMAP(), [normal, (["slip"], "5,5\n")], save="m.art")
    notes = by_hand(monkeypatch, ps.load("m.art"), [(["undo"], "1,1\n")], save="m.art")
    assert "Undid the last lesson, 'slip', from an earlier run. Predicting." in notes
    assert Path("m.art").read_bytes() == right.to_bytes()


@pytest.mark.parametrize("by_undo", [False, True])
def test_rows_with_their_own_labels_outlive_the_mending_of_an_earlier_lesson(by_undo, monkeypatch):
    script = [([], "x,label\n1,a\n"), (["slip"], "5,\n"), ([""], "9,c\n2,a\n3,\n")]
    by_hand(monkeypatch, ps.StreamARTMAP(), script, save="m.art")
    assert "only be removed" in cli("lessons m.art --relabel 2 b", status=1).stderr
    if by_undo:
        by_hand(monkeypatch, ps.load("m.art"), [(["undo"], "x\n3\n")], save="m.art")
    else:
        cli("lessons m.art --remove 1")
    model = ps.load("m.art")
    assert (model.classes_.tolist(), model.n_samples_seen_) == (["a", "c"], 3)


def test_a_lesson_too_long_to_keep_can_still_be_removed(monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 20_000)
    monkeypatch.setattr(store, "_PART_BYTES", 1000)
    first, last = (["a"], "1,1\n"), (["c"], "9,9\n")
    long = [(["b"], "5,5\n"), *[([], text(hum(1, 100)))] * 50]
    by_hand(monkeypatch, whole := ps.StreamARTMAP(), [first, *long])
    by_hand(monkeypatch, without := ps.StreamARTMAP(), [first, last])
    by_hand(monkeypatch, ps.StreamARTMAP(), [first, *long, last], save="m.art")
    lessons = reopened()
    assert [(x.label, x.count, len(x.parts)) for x in lessons] == [("b", 5001, 0), ("c", 1, 1)]
    with pytest.raises(InputError, match="too long"):
        lessons.relabel(2, "d")
    lessons.remove(3)
    assert lessons.model.to_bytes() == whole.to_bytes()
    lessons.restore(3)
    lessons.remove(2)
    assert lessons.model.to_bytes() == without.to_bytes()


# ---- What is taken back is gone ----

SECRET = 1234.5678


def traces():
    """The files that hold the secret number, or the secret word."""
    marks = np.float64(SECRET).tobytes(), b"secret"
    return [x.name for x in Path().iterdir() if any(mark in x.read_bytes() for mark in marks)]


@pytest.mark.parametrize("way", ["undo", "lessons m.art --remove 2", "forget m.art secret"])
def test_no_file_keeps_what_was_taken_back(way, monkeypatch):
    first, slip = (["a"], "1,dry,5\n2,wet,6\n"), (["secret"], f"{SECRET},secret,7\n" * 500)
    by_hand(monkeypatch, right := ps.StreamARTMAP(), [first])
    by_hand(monkeypatch, ps.StreamARTMAP(), [first, slip], save="m.art")
    assert sorted(traces()) == ["m.art", "m.art.lessons"]
    if way == "undo":
        by_hand(monkeypatch, ps.load("m.art"), [(["undo"], "1,dry,5\n")], save="m.art")
    else:
        cli(way)
    assert traces() == [] and Path("m.art").read_bytes() == right.to_bytes()
    assert [lesson.label for lesson in reopened()] == ["a"]


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_forgotten_class_goes_from_labelled_rows_and_the_first_model(is_stale, monkeypatch):
    model = ps.StreamARTMAP().fit([{"x": 0}, {"x": 3}, {"x": 2000}], ["a", "secret", "a"])
    script = [(["b"], "x,label\n5,\n"), ([""], f"{SECRET},secret\n9,c\n")]
    by_hand(monkeypatch, model, script, save="m.art")
    if is_stale:
        model.learn_one({"x": 1}, "a")
        model.save("m.art")
    assert "m.art.lessons" in traces()
    cli("forget m.art secret")
    assert traces() == [] and ps.load("m.art").classes_.tolist() == ["a", "b", "c"]
    assert [lesson.count for lesson in reopened()] == ([] if is_stale else [1, 1])


def test_a_class_stays_forgotten_when_its_lessons_are_settled(monkeypatch):
    monkeypatch.setattr(store, "MOST_LESSONS", 10)
    steps = [(digit, digit.label) for digit in DIGITS[:13]]
    lessons = taught([*steps[:9], (None, "1"), *steps[9:]], "m.art")
    expected = taught([steps[0], *steps[2:]]).model.to_bytes()
    assert len(lessons) < 14
    assert lessons.model.to_bytes() == replayed(*reopened().course()).to_bytes() == expected


def test_the_commands_remove_all_or_nothing_and_show_ink():
    taught([(DIGITS[1], "1"), (DIGITS[2], "2")], "m.art")
    assert "no lesson 9" in cli("lessons m.art --remove 1 --remove 9", status=1).stderr
    assert ps.load("m.art").classes_.tolist() == ["1", "2"]
    assert len(cli("lessons m.art --remove 1").stdout.splitlines()) == 2
    Path("ink.jsonl").write_text(cli("lessons m.art --show 2").stdout)
    assert [(ink.label, len(ink.strokes)) for ink in read_ink("ink.jsonl")] == [
        ("2", len(DIGITS[2].strokes))
    ]
    pen().save("new.art")
    assert "no lessons" in cli("lessons new.art").stdout
