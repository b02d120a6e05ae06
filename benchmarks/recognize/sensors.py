"""Window on activities, bearings and other series, and Gesture on gestures and at rest.

python -m benchmarks.recognize.sensors
"""

from collections.abc import Iterable, Iterator

import numpy as np

import pyart_stream as ps
from benchmarks.report import print_table, write_result
from tests.support import series
from tests.support.data import Array, Split
from tests.support.sensor_trials import (
    activities,
    bearings,
    gestures,
    in_both_orders,
    rests,
    wand_draws,
)

SETS = ("fine", "basic")


def with_each_set(splits: Iterable[Split]) -> Array:
    """For each set of features, the mean accuracy in each order."""
    scores = [
        [in_both_orders(ps.Window(split.X.shape[1], features=x), split) for x in SETS]
        for split in splits
    ]
    return np.mean(scores, axis=0)


def shapes() -> Iterator[tuple[str, Array]]:
    yield "bearings, at the other load", with_each_set(bearings())
    yield "wand, from five examples", with_each_set(wand_draws())
    each = {name: with_each_set([split]) for name, split in series.splits()}
    yield from each.items()
    yield "mean of those eight", np.mean(list(each.values()), axis=0)


def in_percent(scores: Array) -> str:
    return ", ".join(f"{score:.1%}" for score in scores)


def main() -> None:
    fine, basic = (dict(activities(5, features)) for features in SETS)
    print_table(["MotionSense", *SETS], [(x, f"{fine[x]:.1%}", f"{basic[x]:.1%}") for x in fine])
    found = dict(shapes())
    print_table(["", *SETS], [(x, *map(in_percent, scores)) for x, scores in found.items()])
    found["MotionSense"] = np.array([list(scores.values())[:2] for scores in (fine, basic)])
    for task, name in (
        ("Activities, new people", "MotionSense"),
        ("Bearing faults, at another load", "bearings, at the other load"),
        ("Eight sets of series, mean", "mean of those eight"),
    ):
        write_result(task, f"{in_percent(found[name][0])}; basic {in_percent(found[name][1])}")
    wand = np.mean([in_both_orders(ps.Gesture(), split, 1) for split in wand_draws()], axis=0)
    write_result("12 wand gestures, from five examples", in_percent(wand))
    trials = gestures()
    header = ["gestures", "right", "found once", "right in a stream", "sure", "untaught, yet sure"]
    print_table(header, [(x, *(f"{y:.1%}" for y in ys)) for x, ys in trials.items()])
    right, _, _, sure, _ = trials["Arduino, mean"]
    write_result("Two gestures, from three examples", f"{right:.1%}; {sure:.0%} are sure")
    print_table(["synthetic rest", "events in an hour"], rests())


if __name__ == "__main__":
    main()
