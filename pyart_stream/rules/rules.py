"""A model's categories as IF-THEN rules, in the user's own column names and units."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item", bound="Rule | Cue")


def shown(value: Any) -> str:
    """A name, label or value for a line of text, quoted unless it is one plain word or number."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, list):
        return f"({', '.join(map(shown, value))})"
    plain = not isinstance(value, str) or (value.isprintable() and len(value.split()) == 1)
    return str(value) if plain and "," not in str(value) else repr(value)


class Condition(NamedTuple):
    """A feature from `low` to `high`, either of which may be None; or one of `values`.

    With `others`, so do some of the values that the column had no room to name.
    """

    feature: str
    low: float | None = None
    high: float | None = None
    values: tuple[Any, ...] | None = None
    others: bool | None = None

    def __str__(self) -> str:
        name = shown(self.feature)
        if self.others:
            return f"{name} in {{{', '.join([*map(shown, self.values or ()), 'some others'])}}}"
        if self.values is not None:
            listed = ", ".join(map(shown, self.values))
            return f"{name} = {listed}" if len(self.values) == 1 else f"{name} in {{{listed}}}"
        if self.low == self.high:
            return f"{name} = {shown(self.low)}"
        if self.low is None:
            return f"{name} <= {shown(self.high)}"
        if self.high is None:
            return f"{name} >= {shown(self.low)}"
        return f"{shown(self.low)} <= {name} <= {shown(self.high)}"

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}


@dataclass(frozen=True)
class Rule:
    """One box. It answered for `support` training samples, rightly for a share of `accuracy`.

    `priority` counts from 1, smallest box first. `cells` is the box exactly, on the model's grid.
    `extra` has what only some models need, such as `network`, or an explanation's `holds`.
    """

    category: int
    priority: int | None
    conditions: tuple[Condition, ...]
    label: Any
    support: int
    accuracy: float | None
    cells: list[list[int]] = field(repr=False)
    extra: Mapping[str, Any] = field(repr=False)

    @property
    def sentence(self) -> str:
        conditions = " AND ".join(map(str, self.conditions)) or "anything"
        return f"IF {conditions} THEN {shown(self.label)}"

    def __str__(self) -> str:
        facts = [f"category {self.category}", f"support {self.support}"]
        if "network" in self.extra:
            facts.insert(0, f"network {self.extra['network']}")
        if self.accuracy is not None:
            facts.append(f"accuracy {self.accuracy:.0%}")
        if "vote" in self.extra:
            facts.append(f"{self.extra['vote']:.0%} of the vote")
        if not self.extra.get("holds", True):
            facts.append("the sample lies outside it")
        place = "" if self.priority is None else f"{self.priority}. "
        return f"{place}{self.sentence}  ({', '.join(facts)})"

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "extra"}
        return {**own, "conditions": [each.to_dict() for each in self.conditions], **self.extra}


class ElseRule(Rule):
    """The last of an ordered list, which answers when no other rule holds."""

    @property
    def sentence(self) -> str:
        return f"ELSE {shown(self.label)}"


class Bin(NamedTuple):
    """The classes that stay when the condition holds. `tier` counts the passes over the cues."""

    condition: Condition
    classes: list[Any]
    tier: int = 1

    def __str__(self) -> str:
        later = "" if self.tier == 1 else f"  (pass {self.tier})"
        return f"{self.condition} keeps {', '.join(map(shown, self.classes))}{later}"


class Cue(NamedTuple):
    """One of CBE's cues. `validity` is how often it would be right alone."""

    priority: int
    feature: str
    validity: float
    bins: list[Bin]

    def __str__(self) -> str:
        head = f"{self.priority}. {shown(self.feature)}  (validity {self.validity:.0%})"
        return "\n    ".join([head, *map(str, self.bins)])

    def to_dict(self) -> dict[str, Any]:
        bins = [
            {**each.condition.to_dict(), "classes": each.classes, "pass": each.tier}
            for each in self.bins
        ]
        return {**self._asdict(), "bins": bins}


class Rules(list[_Item]):
    """A list in order of priority. `how` says how an answer comes of it; `str` gives the text."""

    def __init__(self, items: Iterable[_Item], how: str, **facts: Any) -> None:
        super().__init__(items)
        self.how, self.facts = how, facts

    def __str__(self) -> str:
        return "\n".join([self.how, *map(str, self)])

    def to_dict(self) -> dict[str, Any]:
        return {"how": self.how, **self.facts, "rules": [item.to_dict() for item in self]}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


def tidy(value: float, tolerance: float) -> float:
    """The number with the fewest digits that is this close to the value."""
    if abs(value) <= tolerance:
        return 0.0
    try:
        # At most one multiple of this place is close enough, and one of the next always is.
        place = math.ceil(math.log10(2 * tolerance))
        rounded = round(value, -place)
        return rounded if abs(rounded - value) <= tolerance else round(value, 1 - place)
    except (ValueError, OverflowError):  # no tolerance, or a rounding past the largest float
        return value
