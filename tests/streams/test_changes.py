from pathlib import Path

import numpy as np
import pytest

import pyart_stream as ps
from pyart_stream.models.table import Table
from pyart_stream.streams import Source
from pyart_stream.streams.changes import Changes
from pyart_stream.streams.table.rows import PAUSE
from tests.cli.test_commands import cli, in_a_scratch_folder, labels  # noqa: F401
from tests.cli.test_sensors import text

BAD_ROW = PAUSE._replace(usable=np.zeros(1, bool))
ROW, EMPTY_ROW = (
    PAUSE._replace(features=Table(np.array([[value]])), usable=np.ones(1, bool))
    for value in (1.0, np.nan)
)


def silences(row_times, until, between=PAUSE):
    """The times at which silence is reported, once the first rows have set the pace."""
    now, found = 0.0, []
    changes = Changes(5, clock=lambda: now)
    for now in np.arange(0, until, 0.5):
        if now in row_times:
            changes.listen(ROW)
        elif now > 3 * row_times[1] and changes.listen(between):
            found.append(now)
    return found


def test_a_fast_sensor_is_silent_after_two_seconds_and_that_is_said_once():
    assert silences([0, 0.5, 1, 1.5], until=60) == [4]


@pytest.mark.parametrize("between", [BAD_ROW, EMPTY_ROW])
def test_a_sensor_that_sends_only_errors_is_as_good_as_silent(between):
    assert silences([0, 0.5, 1, 1.5], 60, between) == [4]


@pytest.mark.parametrize("options", ["", "--strokes"])
def test_ink_without_writing_lines_is_not_taken_for_missing(options):
    corner = '{"label": "L", "strokes": [[[0, 0], [0, 9], [6, 9]]]}\n'
    cli(f"train in.csv {options} --model m.art", corner * 3)
    assert labels(cli("run in.csv --model m.art --changes")) == ["L"]


def test_a_slow_sensor_is_silent_only_after_three_of_its_gaps():
    assert silences([0, 10, 20, 30, 40, 50], until=200) == [80.5]


def readings(rows, seed):
    """Synthetic: a noisy channel, a coarse one, and one that never moves."""
    noise = np.random.default_rng(seed).normal(size=(rows, 2))
    return np.column_stack([noise[:, 0], noise[:, 1].round(), np.full(rows, 5)])


def teach(rows, model="m.art", label="normal"):
    cli(f"train in.csv --as {label} --model {model}", text(rows))


@pytest.mark.parametrize("columns", [[0], [1], [0, 1]])
def test_a_sensor_that_sticks_at_a_normal_value_is_flagged(columns):
    teach(readings(2000, 0))
    rows = readings(3000, 1)
    rows[2000:2300, columns] = 0
    assert labels(cli("run in.csv --model m.art --changes", text(rows))) == [
        "normal",
        "?",
        "normal",
    ]


@pytest.mark.parametrize("label", ["normal", "idle"])
def test_standing_still_is_no_fault_once_it_has_been_taught(label):
    rows = readings(2000, 0)
    teach(rows[:1900])
    rows[1900:] = (9, 9, 5)
    teach(rows[1900:], label=label)
    assert "?" not in labels(cli("run in.csv --model m.art --changes", text(rows[1800:])))


def test_repeats_are_counted_across_an_interruption():
    rows = readings(100, 0)
    rows[45:55], rows[49, 0] = rows[45], np.nan
    teach(rows, "whole.art")
    teach(rows[:50])
    teach(rows[50:])
    assert Path("m.art").read_bytes() == Path("whole.art").read_bytes()


@pytest.mark.parametrize("classes", [1, 2])
def test_rows_that_come_singly_give_the_changes_of_one_block(classes):
    rng, model = np.random.default_rng(0), ps.StreamARTMAP()
    taught = [
        f"{rng.normal(n % classes):.3f},{rng.normal():.3f},{n % classes}\n" for n in range(900)
    ]
    list(ps.run(model, Source(["".join(taught).encode()]), label="last", report=print))
    stretches = [rng.normal(centre, 0.5, (60, 2)) for centre in ([0, 0], [3, 0], [50, 0], [0, 0])]
    stretches += [np.zeros((60, 2)), stretches[0], stretches[0] * [1, np.nan], stretches[0]]
    lines = [f"{x:.3f},{y:.3f}\n".encode() for x, y in np.vstack(stretches)]
    singly, whole = (
        list(ps.run(model, Source(chunks), frozen=True, changes=True, report=print))
        for chunks in (lines, [b"".join(lines)])
    )
    assert singly == whole and len(whole) >= 5
