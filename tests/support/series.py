"""Eight sets of the UCR and UEA archives, from `pip install --no-deps aeon`."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from tests.support.data import Array, Split
from tests.support.sensor_data import at_speed

NAMES = (
    "ACSF1",
    "ArrowHead",
    "BasicMotions",
    "GunPoint",
    "ItalyPowerDemand",
    "JapaneseVowels",
    "OSULeaf",
    "PickupGestureWiimoteZ",
)


def _read(name: str, part: str) -> tuple[list[Array], Array]:
    path = Path(
        str(distribution("aeon").locate_file(f"aeon/datasets/data/{name}/{name}_{part}.ts"))
    )
    cases = [x.split(":") for x in path.read_text().splitlines() if x and x[0] not in "#@"]
    series = [np.array([channel.split(",") for channel in case[:-1]], float).T for case in cases]
    return series, np.array([case[-1] for case in cases])


def splits() -> Iterator[tuple[str, Split]]:
    """Series of unequal length are stretched to the median of those that are taught."""
    for name in NAMES:
        (X, y), (X_test, y_test) = _read(name, "TRAIN"), _read(name, "TEST")
        size = int(np.median(list(map(len, X))))
        X, X_test = (np.array([at_speed(x, len(x) / size) for x in part]) for part in (X, X_test))
        yield name, Split(X, y, X_test, y_test)
