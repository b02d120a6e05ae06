"""Window on MotionSense, and Gesture on real and synthetic gestures and at rest.

python -m benchmarks.recognize.sensors
"""

from functools import partial

from benchmarks.report import write_table
from tests.support.sensor_trials import activities, gestures, rests

PAGE = "front-ends.md"


def main() -> None:
    table = partial(write_table, PAGE)
    table("activities", ["taught", "accuracy"], [(x, f"{y:.1%}") for x, y in activities()])
    header = ["gestures", "right", "found once", "right in a stream", "sure", "untaught, yet sure"]
    table("gestures", header, [(x, *(f"{y:.1%}" for y in ys)) for x, ys in gestures().items()])
    table("rest", ["synthetic rest", "events in an hour"], rests())


if __name__ == "__main__":
    main()
