"""The labels that users give, and the 16-bit ids that the core knows them by."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.engine import NONE, EngineLike, Ids
from .._core.offline import labels_in_use
from .estimator import familiar
from .inputs import is_missing
from .table import Coded

_DENSE_SPAN = 4096  # integer labels this close together need no sorting to be coded


def checked_label(label: Any) -> Any:
    """The label as a plain Python value."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, str | int) or (isinstance(label, float) and label.is_integer()):
        return label
    kind = "continuous" if isinstance(label, float) else type(label).__name__
    raise ValueError(
        f"Unknown label type: {kind}. A label is a string or a whole number, not {label!r}. "
        "Nothing was learned."
    )


def _is_absent(label: object) -> bool:
    return not isinstance(label, str) and is_missing(label)


def as_coded(y: Any, n_rows: int, *, may_be_absent: bool = False) -> Coded:
    """Labels as codes. With `may_be_absent`, None and NaN stand for a row with no label."""
    if isinstance(y, Coded):
        coded = y
    else:
        array = np.array(y, object) if isinstance(y, list | tuple) else np.asarray(y)
        if array.ndim == 2 and array.shape[1] == 1:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, familiar(UserWarning, "DataConversionWarning"), stacklevel=3)
            array = array[:, 0]
        if array.ndim != 1:
            raise ValueError(f"y should be a 1d array of labels, but its shape is {array.shape}.")
        coded = _coded(array, may_be_absent)
    if len(coded.codes) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(coded.codes)}. Nothing was learned.")
    return coded


def _coded(array: NDArray[Any], may_be_absent: bool) -> Coded:
    if array.dtype.kind == "i" and array.size:
        low, high = int(array.min()), int(array.max())
        if high - low < _DENSE_SPAN:
            offsets = (array.astype(np.int64, copy=False) - low).astype(np.intp, copy=False)
            return Coded(offsets, range(low, high + 1))
    items = array.tolist()
    try:
        codes = dict.fromkeys(items, -1)
    except TypeError:
        codes = dict.fromkeys(map(checked_label, items), -1)
    values: list[Any] = []
    for label in codes:
        if not (may_be_absent and _is_absent(label)):
            codes[label] = len(values)
            values.append(checked_label(label))
    return Coded(np.fromiter(map(codes.__getitem__, items), np.intp, len(items)), values)


def as_array(labels: Sequence[Any]) -> NDArray[Any]:
    """An array that gives each label back as it is."""
    if len(set(map(type, labels))) == 1:
        array = np.array(labels)
        if array.tolist() == list(labels) and type(array.item(0)) is type(labels[0]):
            return array
    return np.array(labels, object)


class Labels:
    """Ids follow the order of first appearance. A forgotten label leaves None for the next."""

    def __init__(self, values: Iterable[Any] = ()) -> None:
        self.values: list[Any] = list(values)
        self.ids = {label: id_ for id_, label in enumerate(self.values) if label is not None}
        self._order: tuple[list[Any], dict[Any, None], Ids] = [], {}, np.zeros(0, np.uint16)

    def keys(self) -> dict[Any, None]:
        """Numbers first, then text. The dict is not to be changed."""
        if self._order[0] != self.values:
            classes = sorted(self.ids, key=lambda label: (isinstance(label, str), label))
            places = np.zeros(len(self.values), np.uint16)
            places[[self.ids[label] for label in classes]] = range(len(classes))
            self._order = list(self.values), dict.fromkeys(classes), places
        return self._order[1]

    def sorted(self) -> list[Any]:
        return list(self.keys())

    def order(self) -> tuple[list[Any], Ids]:
        """The sorted labels, and each id's place among them."""
        return self.sorted(), self._order[2]

    def _unknown(self, y: Coded) -> list[Any]:
        used = np.flatnonzero(np.bincount(y.codes + 1, minlength=1)[1:]).tolist()
        return [code for code in used if y.values[code] not in self.ids]

    def check_room(self, y: Coded, max_classes: int) -> int:
        """Returns how many classes there will be."""
        new = {checked_label(y.values[code]) for code in self._unknown(y)}
        if len(self.ids) + len(new) > max_classes:
            remedy = "" if max_classes == NONE else " Raise max_classes for a new model."
            raise ValueError(
                f"That makes {len(self.ids) + len(new):,} classes, and this model has room for "
                f"{max_classes:,}.{remedy} Nothing was learned."
            )
        return len(self.ids) + len(new)

    def add(self, label: Any) -> int:
        if label not in self.ids:
            if len(self.ids) == len(self.values):
                self.ids[label] = len(self.values)
                self.values.append(label)
            else:
                self.ids[label] = self.values.index(None)
                self.values[self.ids[label]] = label
        return self.ids[label]

    def remove(self, label: Any) -> None:
        self.values[self.ids.pop(label)] = None

    def admit(self, y: Coded) -> Ids:
        """The id of each row's label, adding those that are new."""
        rows = np.arange(len(y.codes))
        first = np.full(len(y.values) + 1, len(rows))
        first[y.codes[::-1]] = rows[::-1]  # of repeated indices, the last assignment stands
        ids = np.full(len(first), NONE, np.uint16)
        for code in y.codes[np.sort(first[:-1][first[:-1] < len(rows)])].tolist():
            ids[code] = self.add(checked_label(y.values[code]))
        return ids.take(y.codes)

    def ids_of(self, ids: Ids, other: "Labels") -> Ids:
        """Our ids for those of `other`: NONE for a label that we lack."""
        if other is self:
            return ids
        own = np.array([*(self.ids.get(label, NONE) for label in other.values), NONE], np.uint16)
        return own.take(ids, mode="clip")

    def coded(self, ids: Ids) -> Coded:
        return Coded(np.where(ids == NONE, -1, ids.astype(np.intp)), self.values)

    def catch_up(self, count: int) -> None:
        """Called after learning, with the number of categories, for labels that the core makes."""

    def covers(self, engine: EngineLike) -> bool:
        """Whether the engine can use these labels."""
        distinct = len(self.ids) == len(self.values) - self.values.count(None)
        enough = engine.label_limit <= len(self.values) and (bool(self.ids) or not engine.count)
        if not (distinct and enough and len(self.values) <= engine.max_classes):
            return False
        voting = [part for part in engine.parts[:1] if part.learner in ("stream", "fuzzy")]
        return all(self.values[id_] is not None for part in voting for id_ in labels_in_use(part))
