"""Shares a number of rules among the networks of several widths, and compacts each."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from .._core import offline
from .._core.engine import MAX_CATEGORIES, NONE, Floats, Ids
from .ensemble import joined, panels_of, shares_of
from .estimator import whole
from .state import State


def _allot(networks: Sequence[State], max_rules: int) -> Counter[State]:
    """The rules that each may have. One that has no room for a class forgets it."""
    support = Counter[tuple[State, object]]()
    for network in networks:
        boxes = offline.get_boxes(network.network)
        for id_, tries in zip(boxes.labels.tolist(), boxes.tries.tolist(), strict=True):
            support[network, network.labels.values[id_]] += tries
    pairs = [pair for pair, _ in support.most_common()]
    home = {label: network for network, label in reversed(pairs)}  # where a class is commonest
    if not home:
        raise ValueError("This model has no rules to compact.")
    if whole("max_rules", max_rules, 1, MAX_CATEGORIES) < len(home):
        raise ValueError(f"max_rules is {max_rules}, but {len(home)} classes need a rule each.")
    pairs.sort(key=lambda pair: home[pair[1]] is not pair[0])
    for network, label in pairs[max_rules:]:
        network.engine.forget(network.labels.ids[label])
        network.labels.remove(label)
    rules = Counter(network for network, _ in pairs[:max_rules])
    spare, boxes_left = max_rules - rules.total(), sum(each.engine.count for each in rules)
    return Counter({each: n + spare * each.engine.count // boxes_left for each, n in rules.items()})


def compact_panels(
    state: State,
    widths: Sequence[int],
    max_rules: int,
    data: tuple[Floats, Ids] | None,
    compact: Callable[..., State],
) -> State:
    """`compact` takes one network and the arguments of `Learner.compact`. This spoils `state`."""
    allowed = _allot([panel[0] for panel in panels_of(state, widths) if panel], max_rules)
    lessons = {}
    if data:
        for (network, *_), places, rows in shares_of(state, data[0]):
            if (network.labels.ids_of(data[1][places], state.labels) != NONE).any():
                lessons[network] = rows, state.labels.coded(data[1][places])
    networks = sorted(allowed, key=lambda network: network.columns.count)
    made = {each: compact(each, allowed[each], *lessons.get(each, ())) for each in networks}
    # The figures of the whole are the means of the networks', over the rows that each answers.
    weights = {
        each: len(lessons[each][0]) if lessons else each.engine.samples + 1
        for each in made
        if each in lessons or not lessons
    }
    facts = {
        name: float(
            np.average([made[each].facts[name] for each in weights], weights=[*weights.values()])
        )
        for name in made[next(iter(weights))].facts
    }
    for rules in made.values():
        rules.facts = facts
    return joined(list(made.values()), widths)
