import numpy as np

from pyart_stream.streams.changes import Changes
from pyart_stream.streams.rows import PAUSE

ROW = PAUSE._replace(usable=np.ones(1, bool))


def silences(row_times, until):
    """The times at which silence is reported, once the first rows have set the pace."""
    now, found = 0.0, []
    changes = Changes(5, clock=lambda: now)
    for now in np.arange(0, until, 0.5):
        if now in row_times:
            changes.listen(ROW)
        elif now > 3 * row_times[1] and changes.listen(PAUSE):
            found.append(now)
    return found


def test_a_fast_sensor_is_silent_after_two_seconds_and_that_is_said_once():
    assert silences([0, 0.5, 1, 1.5], until=60) == [4]


def test_a_slow_sensor_is_silent_only_after_three_of_its_gaps():
    assert silences([0, 10, 20, 30, 40, 50], until=200) == [80.5]
