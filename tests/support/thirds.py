"""Three models that are taught on thirds of a data set and merged, against one taught on all."""

import numpy as np

import pyart_stream as ps
from tests.support import data, sensor_data, sensor_trials


def motionsense() -> data.Split:
    """The features of each window. The test people are not among those who teach."""
    parts, window = [], ps.Window(128, 64)
    for is_test in False, True:
        last = sensor_data.LAST_TRAINING_PERSON
        X, y = sensor_trials.windows(
            [r for r in sensor_data.motionsense() if (r.person > last) == is_test]
        )
        parts += [window.transform(X), y]
    return data.Split(*parts)


def scores(split: data.Split, seed: int, memory: int | None = None) -> list[float]:
    """Of one model, and of thirds by row and by class. The seed deals the rows and the classes."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(split.y))
    X, y = split.X[order], split.y[order]
    names, classes = np.unique(y, return_inverse=True)
    models = [ps.StreamARTMAP(memory=memory).fit(X, y)]
    for third in np.arange(len(y)) % 3, rng.permutation(len(names))[classes] % 3:
        parts = (ps.StreamARTMAP().fit(X[third == n], y[third == n]) for n in range(3))
        models.append(ps.merge(parts, memory))
    return [model.score(split.X_test, split.y_test) for model in models]
