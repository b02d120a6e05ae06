"""Turns a model into a short ordered list of rules, and counts how each of them does."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.engine import CERTAIN, MAX_CATEGORIES, MAX_CLASSES, NONE, Engine, Floats, Ids, Settings
from .._core.offline import clocks, get_axes
from .._core.rule_lists import ListedRule, set_familiar_ends, set_rules
from ..rules.binning import number_binning, word_binning
from ..rules.distillation import distil
from ..rules.rules import tidy
from .answers import FAMILIAR
from .boxes import Params
from .columns import Columns
from .drawing import drawn_rows
from .estimator import whole
from .labels import Labels
from .model import Model
from .state import State

ALGORITHM = "rule-list"
DRAWN_ROWS = 4000  # from the model's boxes, in place of data
MAX_ROWS, MAX_CELLS = 30_000, 1 << 21  # that the rules are fitted to; all rows are counted
_FEW_SAMPLES = 16  # after which the next may still lie a whole range outside

PredictProba = Callable[[Floats], Floats]


def rule_list_settings(params: Params, columns: Columns) -> Settings:
    return {
        "learner": "rule_list",
        "n_inputs": columns.count,
        "max_categories": whole("max_categories", params["max_categories"], 1, MAX_CATEGORIES),
        "max_values": whole("max_values", params["max_values"], 0, NONE),
        "max_classes": whole("max_classes", params["max_classes"], 1, MAX_CLASSES),
    }


def _holding(teacher: State, rules: Sequence[ListedRule]) -> State:
    """A rule list with just room for these rules, over the teacher's columns and labels."""
    params = {
        "max_categories": len(rules),
        "max_values": math.ceil(sum(len(rule.comparisons) for rule in rules) / len(rules)),
        "max_classes": len(teacher.labels.values),
    }
    engine = Engine.build(rule_list_settings(params, teacher.columns))
    set_rules(engine, rules, teacher.engine.samples)
    return State("RuleSet", params, teacher.columns, Labels(teacher.labels.values), engine)


def _answers(model: State, rows: Floats) -> Ids:
    return model.run(rows, None, 0).labels[:, 0]


def _labelled_draws(teacher: State) -> tuple[Floats, Ids]:
    """Drawn rows, less the digits that are only noise and would end up in bounds."""
    rows = drawn_rows(teacher.engine.parts[0], teacher.columns, DRAWN_ROWS)
    if np.isnan(rows).all():
        raise ValueError("This model has no rules to compact.")
    least, low, high, most = np.percentile(rows / 2, [0, 25, 75, 100], axis=0)  # never overflows
    axes = get_axes(teacher.engine.parts[0])
    for column, spread in enumerate(np.where(high > low, high - low, most - least).tolist()):
        if axes[column].bend:  # a long tail has no one scale
            rows[:, column] = [tidy(x, min(abs(x), spread) / 20) for x in rows[:, column].tolist()]
        elif column not in teacher.columns.vocabularies and spread > 1e-300:
            rounded = np.round(rows[:, column], -math.floor(math.log10(spread / 5)))
            rows[:, column] = rounded.clip(2 * least[column], 2 * most[column])
    labels = _answers(teacher, rows)
    return rows[labels != NONE], labels[labels != NONE]


def _spread_over_classes(labels: Ids, rng: Any) -> NDArray[np.intp]:
    """An order whose every beginning has each class in proportion, and rare ones at least once."""
    shuffled = rng.permutation(len(labels))
    by_class, sizes = shuffled[np.argsort(labels[shuffled], kind="stable")], np.bincount(labels)
    own = labels[by_class]
    shares = (np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[own]) / sizes[own]
    return np.asarray(by_class[np.argsort(shares, kind="stable")])


def _probabilities_by_id(labels: Labels, predict_proba: PredictProba, rows: Floats) -> Floats:
    by_id = np.zeros((len(rows), len(labels.values)))
    by_id[:, [labels.ids[label] for label in labels.sorted()]] = predict_proba(rows)
    return by_id


def _fitted_rules(
    teacher: State, predict_proba: PredictProba, max_rules: int, rows: Floats, labels: Ids
) -> list[ListedRule]:
    columns, n_labels, rng = teacher.columns, len(teacher.labels.values), np.random.RandomState(0)
    room = max(min(MAX_ROWS, MAX_CELLS // columns.count), n_labels)
    chosen = _spread_over_classes(labels, rng)[:room]
    rows, labels = rows[chosen], labels[chosen]
    binnings = [
        word_binning(values, partial(columns.has_name, column))
        if column in columns.vocabularies
        else number_binning(values, labels)
        for column, values in enumerate(np.ascontiguousarray(rows.T))
    ]
    ask = partial(_probabilities_by_id, teacher.labels, predict_proba)
    return distil(ask, rows, labels, binnings, n_labels=n_labels, max_rules=max_rules, rng=rng)


def _counted(
    teacher: State, rules: list[ListedRule], rows: Floats, labels: Ids, weight: float
) -> list[ListedRule]:
    """The rules with their records on the rows, less those that answer none of them."""
    votes = _holding(teacher, rules).run(rows, None, 0)
    answered = votes.categories[:, 0] != NONE
    places, right = votes.categories[answered, 0], (votes.labels[:, 0] == labels)[answered]
    support, hits = (
        np.ceil(np.bincount(counted, minlength=len(rules)) * weight).astype(int).tolist()
        for counted in (places, places[right])
    )
    shown = set(np.unique(labels).tolist())
    return [
        rule._replace(support=support[place], hits=hits[place])
        for place, rule in enumerate(rules)
        if support[place] or not rule.comparisons or rule.label not in shown
    ]


@np.errstate(all="ignore")
def _familiar_ends(teacher: State, rows: Floats) -> Floats:
    """Half an axis beyond what the teacher knows, about where it turns unsure. Its ranges leave
    out rare values, so the `rows` that it is sure of count too."""
    engine, largest = teacher.engine.parts[0], np.finfo(np.float64).max
    low, high, _, step, bend = np.array(get_axes(engine)).T
    share = 0.5 + _FEW_SAMPLES / max(engine.samples, 1)
    reach = np.where(high > low, high - low, abs(low)) * share
    below = np.fmin(low, np.fmin.reduce(rows, initial=np.inf)) - reach
    above = np.fmax(high, np.fmax.reduce(rows, initial=-np.inf)) + reach * 2 ** (bend * share)
    above[clocks(engine)] = largest
    ends = np.column_stack([below, above]).clip(-largest, largest)
    ends[[*teacher.columns.vocabularies, *np.flatnonzero(np.isnan(step))]] = -largest, largest
    return ends


def compact(
    teacher: State, predict_proba: PredictProba, max_rules: int, data: tuple[Floats, Ids] | None
) -> State:
    """The state of a RuleSet. `data` is rows as the core takes them, and their label ids."""
    max_rules = whole("max_rules", max_rules, 1, MAX_CATEGORIES)
    rows, labels = data or _labelled_draws(teacher)
    usable = (labels != NONE) & ~np.isnan(rows).all(axis=1)
    fitted = (rows, labels) if usable.all() else (rows[usable], labels[usable])
    unshown = np.setdiff1d(list(teacher.labels.ids.values()), fitted[1])
    if data and len(unshown):  # a class that the data lacks still gets its rule
        drawn, taught = _labelled_draws(teacher)
        lacking = np.isin(taught, unshown)
        fitted = np.vstack([fitted[0], drawn[lacking]]), np.append(fitted[1], taught[lacking])
    rules = _fitted_rules(teacher, predict_proba, max_rules, *fitted)
    weight = 1.0 if data else min(teacher.engine.samples, 2**31) / len(rows)
    made = _holding(teacher, _counted(teacher, rules, rows, labels, weight))
    votes = teacher.run(rows, None, 1)
    is_known = votes.probabilities[:, 0] >= FAMILIAR * CERTAIN
    set_familiar_ends(made.network, _familiar_ends(teacher, rows[is_known]))

    before, after = votes.labels[:, 0], _answers(made, rows)
    made.facts["agreement"] = float(np.mean(before == after))
    if data:
        right = [float(np.mean((answers == labels) & usable)) for answers in (before, after)]
        made.facts.update(accuracy=right[1], given_up=right[0] - right[1])
    return made


def __getattr__(name: str) -> type[Model]:
    """The pickles of version 0.1 look for its compacted rules here."""
    if name != "RuleSet":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return Model._by_algorithm["rules"]
