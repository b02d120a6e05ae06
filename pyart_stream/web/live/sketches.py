"""Small pictures of lessons, drawn from the features that the model got."""

import numpy as np

from ...models.front_end import FrontEnd
from ...models.table import Floats
from ...recognize import Gesture, Sound
from ...recognize.sensor import SensorFrontEnd
from ...streams.teaching.lesson import Lesson
from .trace import envelope

_POINTS = 24
_CHANNELS = 6

Sketch = tuple[Floats, Floats]  # the lower and the upper edge, each as (time, channels)


def sketch(lesson: Lesson, front_end: FrontEnd | None) -> Sketch:
    """Rows as they came, windows' mean and spread, a gesture's course, a sound's level and tone."""
    tables = [examples.features for examples in lesson.examples]
    values = np.concatenate([table.values for table in tables])
    if isinstance(front_end, SensorFrontEnd):
        low, high = _edges(values[:, 0], front_end)
    else:
        values[:, list(tables[0].text)] = np.nan
        low = high = values
    return envelope(low[:, :_CHANNELS], high[:, :_CHANNELS], _POINTS)


def _edges(features: Floats, front_end: SensorFrontEnd) -> Sketch:
    aspects = front_end.aspects
    cells = features.reshape(len(features), -1, len(aspects)).transpose(0, 2, 1)

    def of(*names: str) -> Floats:
        return cells[:, [aspects.index(name) for name in names]]

    if isinstance(front_end, Sound):
        level = of(*(name for name in aspects if name.endswith("level"))).clip(0)
        brightness = -of(*(name for name in aspects if name.endswith("cepstrum 1")))
        low, high = np.dstack([-level, brightness]), np.dstack([level, brightness])
    elif isinstance(front_end, Gesture):
        heights = of(*(name for name in aspects if name.startswith("point"))) * of("swing")
        low = high = np.concatenate([heights + of("end"), of("end")], axis=1)
    else:
        low, high = of("mean") - of("spread") ** 2, of("mean") + of("spread") ** 2
    return low.reshape(-1, low.shape[2]), high.reshape(-1, low.shape[2])
