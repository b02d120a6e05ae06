"""Pictures of a model: its boxes, learning curve and confusion matrix. Needs the [plot] extra."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from ._core import offline
from .models import Learner, RuleSet
from .models.grid import Grid, GridColumn
from .models.inputs import as_table
from .models.labels import Labels, as_coded
from .models.names import find_name
from .models.rule_set import is_compacted
from .models.state import State
from .models.table import Coded, Floats, Table
from .rules.rules import Rule, shown

MAX_POINTS = 5000
MAX_NAMED = 30  # classes that get a legend entry, or a name on an axis
MAX_CONFUSED = 2000  # classes; past this a cell is far smaller than a pixel
CURVE_POINTS = 100
REFITS = 10


class PlotError(ValueError):
    """This picture cannot be made of this model and data."""


def _text(value: Any) -> str:
    return shown(value).replace("$", r"\$")  # or matplotlib would take it for a formula


def _spots(grid: Grid, column: GridColumn, cells: Any) -> Any:
    """Each box's low and high along a column; for a categorical one, among its values in turn."""
    if column.values is None:
        ends = grid.value_at(column, cells[:, column.first])
        return np.clip(ends, column.axis.low, column.axis.high)
    held = grid.values_held(column, cells)  # the place after the last value is for any other
    return np.stack([held.argmax(1) - 0.3, held.shape[1] - held[:, ::-1].argmax(1) - 0.7], axis=1)


def _word_spots(grid: Grid, column: GridColumn, cells: Any) -> tuple[list[Any], Any]:
    """The same where a box has one value: the commonest values, and the ends among those."""
    lows, highs = cells[:, column.first].astype(int).T
    values: list[Any] = []
    ends = np.full((len(cells), 2), np.nan)
    for cell, _ in Counter(lows[lows == highs].tolist()).most_common(MAX_NAMED):
        own = grid.word_condition(column, cell).values or ()
        if own and len(values) < MAX_NAMED:
            ends[(lows == cell) & (highs == cell)] = len(values), len(values) + len(own) - 1
            values += own
    return values, np.nan_to_num(ends, nan=len(values)) + np.array([-0.3, 0.3])


class _Side(NamedTuple):
    """The boxes along one column: each one's low and high, and how telling the column is."""

    name: str
    values: list[Any] | None  # of a categorical column
    ends: Floats
    merit: float


def _box_sides(state: State) -> tuple[list[_Side], Any]:
    """The sides and label ids of the first network's boxes, largest first."""
    grid, own = Grid(state.engine.parts[0], state.columns), offline.get_boxes(state.engine.parts[0])
    largest_first = np.argsort(-np.ptp(own.cells, axis=2).sum(axis=1, dtype=int), kind="stable")
    cells, ids, sides = own.cells[largest_first].astype(np.float64), own.labels[largest_first], []
    for column in grid.columns:
        values = column.values
        if column.is_word_cell:
            values, ends = _word_spots(grid, column, cells)
        else:
            ends = _spots(grid, column, cells)
        centres = ends.mean(axis=1)
        means = np.bincount(ids, centres) / np.maximum(np.bincount(ids), 1)
        sides.append(_Side(column.name, values, ends, means[ids].var() / (centres.var() or 1)))
    return sides, ids


def _rule_sides(
    state: State, rules: Sequence[Rule], rows: Floats | None
) -> tuple[list[_Side], Any]:
    """The same for an ordered list, last rule first. An open side reaches the picture's edge."""
    rules, sides = rules[::-1], []
    for index, name in enumerate(map(state.columns.name, range(state.columns.count))):
        own = {j: c for j, rule in enumerate(rules) for c in rule.conditions if c.feature == name}
        ends, values = np.full((len(rules), 2), np.nan), None
        if index in state.columns.vocabularies:
            values = list(dict.fromkeys(value for c in own.values() for value in c.values or ()))
            for j, condition in own.items():
                places = list(map(values.index, condition.values or ()))
                ends[j] = min(places) - 0.3, max(places) + 0.3
            edges = [-0.4, len(values) + 0.4]
        else:
            for j, condition in own.items():
                ends[j] = condition.low, condition.high
            seen = np.append(ends, [] if rows is None else rows[:, index])
            seen = np.zeros(1) if np.isnan(seen).all() else seen[~np.isnan(seen)]
            margin = np.ptp(seen) / 10 or 1
            edges = [seen.min() - margin, seen.max() + margin]
        merit = sum(rules[j].support + 1 for j in own)
        sides.append(_Side(name, values, np.where(np.isnan(ends), edges, ends), merit))
    return sides, [state.labels.ids[rule.label] for rule in rules]


def _chosen_pair(names: list[str], features: Sequence[int | str]) -> list[int]:
    places = [find_name(name, names) if isinstance(name, str) else name for name in features]
    pair = [place for place in places if place is not None and 0 <= place < len(names)]
    if not len(pair) == len(features) == 2:
        choices = ", ".join(map(shown, names[:MAX_NAMED]))
        raise PlotError(f"Boxes are drawn over two of the features: {choices}.")
    return pair


def _colours(count: int) -> Any:
    if count <= 10:
        return matplotlib.colormaps["tab10"](np.arange(count))
    return matplotlib.colormaps["turbo"](np.linspace(0.03, 0.97, count))


def _is_plain(model: object) -> bool:
    return isinstance(model, Learner) and not model.front_end and not model._widths


def _has_outlines(model: Learner) -> bool:
    return model._has_boxes or isinstance(model, RuleSet)


def boxes(
    axes: Axes,
    model: Learner,
    X: Any = None,
    y: Any = None,
    features: Sequence[int | str] | None = None,
) -> None:
    """The boxes over two features, by default the two that best part the classes, and the data."""
    if not _is_plain(model) or not _has_outlines(model) or not model.n_categories_:
        raise PlotError("This model has no boxes to draw.")
    state = model._fitted()
    table = None if X is None else as_table(X)
    rows = None if table is None else state.prepare(table, None)
    sides, ids = _box_sides(state) if model._has_boxes else _rule_sides(state, model.rules(), rows)
    classes = state.labels.sorted()
    code_of = {label: code for code, label in enumerate(classes)}
    codes = np.array([code_of.get(label, -1) for label in state.labels.values])[ids]
    pair = sorted(np.argsort([-side.merit for side in sides], kind="stable")[:2].tolist())
    if features:
        pair = _chosen_pair([side.name for side in sides], features)
    colours = np.vstack([_colours(len(classes)), [0.6, 0.6, 0.6, 1]])

    across, *rest = (sides[index].ends for index in pair)
    up = rest[0] if rest else codes[:, None] + np.array([-0.3, 0.3])
    if rows is not None:
        truth = as_coded(
            y if model.supervised else model.predict(table), len(rows), may_be_absent=True
        )
        known = np.array([*(code_of.get(label, -1) for label in truth.values), -1])[truth.codes]
        step = -(-len(rows) // MAX_POINTS)
        places = [
            _places(state.columns, sides[index].values, index, rows[::step, index])
            for index in pair
        ]
        along, above = [*places, known[::step]][:2]
        axes.scatter(along, above, s=5, c=colours[known[::step]], alpha=0.45, lw=0)
    corners = np.stack([across[:, [0, 1, 1, 0]], up[:, [0, 0, 1, 1]]], axis=2)
    crowding = max(1.0, len(ids) / 40) ** 0.5
    faces, edges = (
        colours[codes] * [1, 1, 1, 0.08 / crowding],
        colours[codes] * [1, 1, 1, crowding**-0.5],
    )
    axes.add_collection(PolyCollection(list(corners), fc=faces, ec=edges, lw=1.4 / crowding**0.5))
    flat = (np.ptp(across, axis=1) == 0) & (np.ptp(up, axis=1) == 0)
    axes.scatter(
        across[flat, 0], up[flat, 0], s=14 / crowding**0.5, c=edges[flat], marker="s", lw=0
    )
    axes.autoscale_view()

    named = [(sides[index].name, sides[index].values) for index in pair]
    for axis, (name, values) in zip(
        (axes.xaxis, axes.yaxis), [*named, ("class", classes)], strict=False
    ):
        axis.set_label_text(_text(name))
        if values is not None:
            axis.set_ticks(range(len(values)), list(map(_text, values)))
    axes.set_title(f"{len(ids):,} {'boxes' if model._has_boxes else 'rules'}")
    if len(classes) <= MAX_NAMED:
        patches = [Patch(color=colour) for colour in colours[:-1]]
        names = list(map(_text, classes))
        columns = 1 + len(classes) // 16
        axes.legend(
            patches, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, ncols=columns
        )


def _places(columns: Any, values: list[Any] | None, index: int, numbers: Floats) -> Any:
    """Where values of one column lie along its axis."""
    if values is None:
        return numbers
    place = {value: float(i) for i, value in enumerate(values)}
    found = [
        place.get(columns.value_of_code(index, code), len(values)) for code in numbers.tolist()
    ]
    found = np.where(np.isnan(numbers), np.nan, found).tolist()
    return np.random.RandomState(index).uniform(-0.25, 0.25, len(found)) + np.array(found, float)


def _can_score(model: Learner, X: Any, y: Any) -> bool:
    if not model.supervised or y is None:
        return False
    return bool((as_coded(y, len(as_table(X).values), may_be_absent=True).codes >= 0).sum() > 1)


def _labelled(model: Learner, X: Any, y: Any) -> tuple[Table, Coded]:
    if not _can_score(model, X, y):
        raise PlotError("The learning curve and the confusion matrix need labelled rows.")
    table = as_table(X)
    codes, values = as_coded(y, len(table.values), may_be_absent=True)
    return table._replace(values=table.values[codes >= 0]), Coded(codes[codes >= 0], values)


def _is_right(answers: Any, truth: Coded) -> Any:
    return answers.astype(object) == np.array(truth.values, object)[truth.codes]


def learning_curve(axes: Axes, model: Learner, X: Any, y: Any) -> None:
    """How a new model with the same parameters does on the rows that it has yet to learn."""
    if is_compacted(model):
        raise PlotError("Compacted rules do not learn, so they have no learning curve.")
    table, truth = _labelled(model, X, y)
    pupil, n = type(model)(**model.get_params()), len(truth.codes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they would speak of a model that the user never sees
        if pupil.one_pass:
            right = np.cumsum(np.append(0, _is_right(pupil.test_then_train(table, truth), truth)))
            seen = np.unique(np.linspace(1, n, CURVE_POINTS).astype(int))
            starts = np.maximum(seen - max(n // 20, 20), 0)
            axes.plot(seen, (right[seen] - right[starts]) / (seen - starts), label="recent rows")
            axes.plot(seen, right[seen] / seen, label="all rows so far")
        else:
            seen = np.unique(np.linspace(1, n, REFITS + 1)[1:-1].astype(int).clip(1, n - 1))
            parts = [
                [
                    (table._replace(values=table.values[s]), Coded(truth.codes[s], truth.values))
                    for s in (slice(count), slice(count, None))
                ]
                for count in seen
            ]
            scores = [pupil.fit(*before).score(*after) for before, after in parts]
            axes.plot(seen, scores, marker="o", label="the rows that follow")
    axes.set(title="Learning curve", xlabel="rows learned", ylabel="right before learning")
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")


def confusion_matrix(axes: Axes, model: Learner, X: Any, y: Any) -> None:
    """A row for each label and a column for each answer, shaded by the share of the row."""
    table, truth = _labelled(model, X, y)
    labels, answers = np.array(truth.values, object)[truth.codes], model.predict(table).tolist()
    classes = Labels(dict.fromkeys([*labels, *answers])).sorted()
    if len(classes) > MAX_CONFUSED:
        raise PlotError(
            f"A confusion matrix has room for {MAX_CONFUSED:,} classes, not {len(classes):,}."
        )
    place = {label: index for index, label in enumerate([*classes, None])}
    counts = np.zeros((len(classes), len(classes) + (None in answers)), int)
    np.add.at(counts, ([place[label] for label in labels], [place[a] for a in answers]), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares**0.5, cmap="Blues", vmin=0, vmax=1)  # the root keeps rare mistakes visible
    axes.set(title=f"{counts.trace() / counts.sum():.1%} right", xlabel="answer", ylabel="label")
    if len(classes) > MAX_NAMED:
        return
    names = list(map(_text, classes))
    slanted: Any = {"rotation": 40, "ha": "right"} if max(map(len, names)) > 3 else {}
    axes.set_xticks(range(counts.shape[1]), [*names, "?"][: counts.shape[1]], **slanted)
    axes.set_yticks(range(len(names)), names)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.4 else "black"
        size = min(10, 90 / len(classes) + 1)
        axes.text(column, row, counts[row, column], c=colour, size=size, ha="center", va="center")


def overview(
    model: Learner,
    X: Any = None,
    y: Any = None,
    kinds: Sequence[str] | None = None,
    features: Sequence[int | str] | None = None,
) -> Figure:
    """The "boxes", "curve" and "confusion" pictures in a row; by default all that can be made."""
    if not _is_plain(model):
        raise PlotError("Only a classifier with one set of columns can be drawn.")
    if kinds is None:
        scored = _can_score(model, X, y)
        possible = {
            "boxes": _has_outlines(model),
            "curve": scored and not is_compacted(model),
            "confusion": scored,
        }
        kinds = [kind for kind, can in possible.items() if can] or ["confusion"]
    figure = Figure((5.6 * len(kinds), 4.8), layout="constrained")
    for axes, kind in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds, strict=True):
        if kind == "boxes":
            boxes(axes, model, X, y, features)
        else:
            {"curve": learning_curve, "confusion": confusion_matrix}[kind](axes, model, X, y)
    return figure
