"""Why one sample got its answer, as a short line and as facts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from .rules import Condition, shown, tidy

LONGEST_LINE = 190  # so that it stays under 200 as a quoted cell
MOST_NAMED = 3  # features of each kind, and usual words of one feature
_FEW_MISSING = 0.02  # of the features, below which the confidence hardly falls
_NAME, _WORD, _DIGITS = 28, 20, 7  # characters


@lru_cache(maxsize=1 << 10, typed=True)
def brief(value: Any, limit: int = _WORD) -> str:
    r"""`shown`, in at most `limit` characters if it is text. A cut never splits an escape.

    >>> print(brief("temperature"), brief("temperature", 8), brief("a\x1b\x1b\x1b", 12))
    temperature tempe... 'a\x1b...'
    """
    text = shown(value)
    if len(text) <= limit or isinstance(value, float):
        return text
    whole = str(value)
    for kept in range(limit - 3, 0, -1):
        if len(text := shown(whole[:kept] + "...")) <= limit:
            break
    return text


def _usual_text(usual: Condition) -> str:
    if usual.values is not None:
        words = list(map(brief, usual.values[:MOST_NAMED]))
        more = usual.others or len(usual.values) > MOST_NAMED
        return " or ".join([*words, "others"] if more else words)
    if usual.low is None or usual.high is None:
        return f"<= {brief(usual.high)}" if usual.low is None else f">= {brief(usual.low)}"
    return (
        brief(usual.low)
        if usual.low == usual.high
        else f"{brief(usual.low)} to {brief(usual.high)}"
    )


class Reading(NamedTuple):
    """A value that was seen, and what is usual there for a class, if the model knows."""

    feature: str
    value: str | float
    usual: Condition | None

    def _short_value(self) -> str:
        """A long number keeps four digits, or as many as place it in the usual range."""
        value, usual = self.value, self.usual
        if not isinstance(value, float) or len(text := shown(value)) <= _DIGITS:
            return text if isinstance(value, float) else brief(value)
        ends = () if usual is None else (usual.low, usual.high)
        gaps = [abs(value - end) / 10 for end in ends if end is not None]
        return shown(tidy(value, min([abs(value) / 2000, *gaps])))

    def text(self, lead: str = "usually") -> str:
        seen = f"{brief(self.feature, _NAME)} = {self._short_value()}"
        return seen if self.usual is None else f"{seen} ({lead} {_usual_text(self.usual)})"

    def __str__(self) -> str:
        return self.text()

    def to_dict(self) -> dict[str, Any]:
        usual = self.usual and {k: v for k, v in self.usual.to_dict().items() if k != "feature"}
        return {**self._asdict(), "usual": usual}


def _some(texts: Sequence[str], count: int) -> str:
    more = count - len(texts)
    return ", ".join(texts) + (f" and {more:,} more" if more else "")


@dataclass
class Why:
    """`str` gives one line. `to_dict` has the whole detail, with each feature's contribution.

    `deciding` are the features that did most for `label` against `runner_up`, of `n_deciding`.
    `unfamiliar` are those that are most off, if the sample is unlike what was taught. `note` says
    what else decided.
    """

    label: Any
    runner_up: Any
    deciding: list[Reading]
    n_deciding: int
    missing: list[str]
    n_features: int
    unfamiliar: list[Reading] = field(default_factory=list)
    note: str = ""
    lead: str = field(default="usually", repr=False)  # what the line calls a reading's `usual`
    detail: Callable[[], Mapping[str, Any]] = field(default=dict, repr=False, compare=False)

    def _line(self, deciding: list[str], unfamiliar: list[str], missing: list[str]) -> str:
        head = brief(self.label)
        if self.runner_up is not None:
            head += f", not {brief(self.runner_up)}"
        parts = [_some(deciding, self.n_deciding)] if deciding else []
        parts += [self.note] if self.note else []
        if self.unfamiliar:
            parts.append(
                f"unsure, as this is unfamiliar{': ' * bool(unfamiliar)}{', '.join(unfamiliar)}"
            )
        if self.missing and len(self.missing) >= _FEW_MISSING * self.n_features:
            count = len(self.missing)
            named = _some(missing, count) if missing else f"{count:,} of its values"
            parts.append(f"less sure without {named}")
        return f"{head}: {'; '.join(parts) or 'no one feature decided'}"

    def __str__(self) -> str:
        off = {reading.feature for reading in self.unfamiliar}
        lists = (
            [each.text(self.lead) for each in self.deciding],
            list(map(str, self.unfamiliar)),
            [brief(name, _NAME) for name in self.missing[:MOST_NAMED]],
        )
        # A feature that is off needs its usual range only once.
        lists[0][:] = (
            each._replace(usual=None).text() if each.feature in off else text
            for each, text in zip(self.deciding, lists[0], strict=True)
        )
        while len(line := self._line(*lists)) > LONGEST_LINE and any(lists):
            max((lists[2], *lists[:2]), key=len).pop()
        return line

    def to_dict(self) -> dict[str, Any]:
        return {
            "line": str(self),
            "label": self.label,
            "runner_up": self.runner_up,
            "deciding": [each.to_dict() for each in self.deciding],
            "unfamiliar": [each.to_dict() for each in self.unfamiliar],
            "missing": self.missing,
            **self.detail(),
        }
