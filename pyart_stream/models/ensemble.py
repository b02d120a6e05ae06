"""Several networks that answer as one.

A row goes to the narrowest networks that are wide enough for the values before its trailing NaNs.
Those are a panel: they share their labels, and vote.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.engine import CERTAIN, MAX_RANKS, NO_SESSION, NONE, Engine, Floats, Ids, Votes
from .._core.offline import labels_in_use
from ..rules.rules import Rule, Rules
from .columns import Columns
from .labels import Labels
from .state import State
from .table import Coded

_MAX_SCORES = 1 << 20  # rows times classes that are counted at a time
_BALLOT_RANKS = MAX_RANKS // 2

Panel = list[State]
Selection = slice | NDArray[np.intp]


class Ensemble:
    """Stands in for one engine, whose label ids are those of `labels`."""

    session = NO_SESSION

    def __init__(self, members: list[State], labels: Labels, widths: Sequence[int]) -> None:
        self.members, self.widths, self._labels = members, widths, labels
        self.panels = [[m for m in members if m.columns.count == width] for width in widths]
        self.consulted = self.panels[0]  # for the latest row predicted
        self.parts: list[Engine] = [member.network for member in members]
        first = self.parts[0]
        self.max_values, self.max_classes, self.kernel = (
            first.max_values,
            first.max_classes,
            first.kernel,
        )
        self.is_blank, self.take_overflow = first.is_blank, first.take_overflow

    @property
    def nbytes(self) -> int:
        return sum(network.nbytes for network in self.parts)

    @property
    def capacity(self) -> int:
        return sum(network.capacity for network in self.parts)

    @property
    def most_categories(self) -> int:
        return sum(network.most_categories for network in self.parts)

    @property
    def count(self) -> int:
        return sum(network.count for network in self.parts)

    @property
    def is_full(self) -> bool:
        return any(network.is_full for network in self.parts)

    @property
    def samples(self) -> int:
        return sum(panel[0].engine.samples for panel in self.panels if panel)

    @property
    def label_limit(self) -> int:
        return len(self._labels.values)

    def rows_per_call(self, learning: bool = True) -> int:
        quick = self.parts[-1].rows_per_call(learning) // max(map(len, self.panels))
        return max(1, min(quick, _MAX_SCORES // max(self.label_limit, 1)))

    def shares(self, rows: Floats) -> Iterator[tuple[Panel, Selection, Floats]]:
        """Each panel that has rows, with their places and their values."""
        if len(self.panels) == 1:
            yield self.panels[0], slice(None), rows
            return
        used = (~np.isnan(rows) * np.arange(1, rows.shape[1] + 1)).max(axis=1, initial=0)
        chosen = np.searchsorted(self.widths, used)
        for place, (panel, width) in enumerate(zip(self.panels, self.widths, strict=True)):
            if panel and len(places := np.flatnonzero(chosen == place)):
                yield panel, places, np.ascontiguousarray(rows[places, :width])

    def _share_of(self, row: bytes) -> tuple[Panel, bytes]:
        if len(self.panels) == 1:
            return self.panels[0], row
        used = len(np.isnan(np.frombuffer(row)).tobytes().rstrip(b"\1"))
        place = bisect_left(self.widths, used)
        return self.panels[place], row[: 8 * self.widths[place]]

    def categories_before(self, member: State) -> int:
        """Categories are numbered on from one panel to the next."""
        return sum(
            network.count for network in self.parts if network.n_inputs < member.columns.count
        )

    def _taught(self, panel: Panel, ids: Ids) -> Ids:
        """The panel's own ids for labels that it is about to learn."""
        own = panel[0].labels
        return ids if own is self._labels else own.admit(self._labels.coded(ids))

    def run(self, rows: Floats, labels: Ids | None, ranks: int | None) -> Votes:
        votes = Votes.none(len(rows), ranks)
        for panel, places, share in self.shares(rows):
            first, before = panel[0], self.categories_before(panel[0])
            ids = None if labels is None else self._taught(panel, labels[places])
            voting = len(panel) > 1 and ranks is not None
            ballots = [m.engine.run(share, ids, _BALLOT_RANKS if voting else ranks) for m in panel]
            first.labels.catch_up(first.engine.count)
            won = _counted(panel, ballots, ranks or 1) if voting else ballots[0]
            if first.labels is self._labels:
                return won
            votes.labels[places] = self._labels.ids_of(won.labels, first.labels)
            votes.categories[places] = np.where(
                won.categories == NONE, NONE, won.categories + before
            )
            votes.probabilities[places] = won.probabilities
        return votes

    def predict_row(self, row: bytes) -> int:
        self.consulted, row = self._share_of(row)
        id_ = min([member.engine.predict_row(row) for member in self.consulted], default=NONE)
        if id_ < 0 or id_ == NONE:
            return id_
        if len(self.consulted) > 1:
            return self.rank(1)[0][0]
        return self._labels.ids[self.consulted[0].labels.values[id_]]

    def rank(self, ranks: int) -> list[tuple[int, int, int]]:
        if not (panel := self.consulted):
            return []
        if len(panel) == 1:
            votes = panel[0].engine.rank(ranks)
        else:
            blanks = [(NONE, NONE, 0)] * _BALLOT_RANKS
            rankings = (member.engine.rank(_BALLOT_RANKS) + blanks for member in panel)
            ballots = [Votes.of(ranking[:_BALLOT_RANKS]) for ranking in rankings]
            votes = np.stack(_counted(panel, ballots, ranks), axis=-1)[0].tolist()
        ids, labels, before = (
            self._labels.ids,
            panel[0].labels.values,
            self.categories_before(panel[0]),
        )
        return [
            (ids[labels[id_]], category if category == NONE else category + before, share)
            for id_, category, share in votes
            if id_ != NONE
        ]

    def learn_row(self, row: bytes, label: int) -> int:
        panel, row = self._share_of(row)
        if (own := panel[0].labels) is self._labels:
            return max(network.learn_row(row, label) for network in self.parts)
        ids = np.array([label], np.uint16)
        if self._labels.values[label] not in own.ids:
            panel[0].check_room(self._labels.coded(ids))
        id_ = int(self._taught(panel, ids)[0])
        news = max(member.engine.learn_row(row, id_) for member in panel)
        own.catch_up(panel[0].engine.count)
        return news

    def forget(self, label: int) -> None:
        name = self._labels.values[label]
        for panel in self.panels:
            if panel and name in (own := panel[0].labels).ids:
                for member in panel:
                    member.engine.forget(own.ids[name])
                if own is not self._labels:
                    own.remove(name)


def _counted(panel: Panel, ballots: Sequence[Votes], ranks: int) -> Votes:
    """Each network casts one vote or, if its boxes all have a say, adds its scores."""
    n, summed = len(ballots[0].labels), bool(panel[0].params["distributed"])
    rows, classes = np.arange(n)[:, None], max(len(panel[0].labels.values), ranks)
    # One more column takes the empty places of the rankings.
    shares, firsts, listed = np.zeros((3, n, classes + 1))
    categories = np.full((n, classes + 1), NONE, np.uint16)
    for ballot in reversed(ballots):
        columns = np.minimum(ballot.labels, classes)
        shares[rows, columns] += ballot.probabilities / len(ballots)
        firsts[rows, columns[:, :1]] += not summed
        listed[rows, columns] = 1
        categories[rows, columns] = ballot.categories
    scores = (firsts * (CERTAIN + 1) + shares + listed)[:, :classes]
    order = np.argsort(-scores, axis=1, kind="stable")[:, :ranks]
    probabilities = np.minimum.accumulate(shares[rows, order], axis=1).astype(np.uint16)
    probabilities[:, 0] = np.maximum(probabilities[:, 0], listed[rows, order][:, 0])
    ceiling = np.maximum(probabilities[:, :1], 1) - 1
    probabilities[:, 1:] = np.minimum(probabilities[:, 1:], ceiling)
    labels = np.where(listed[rows, order], order, NONE).astype(np.uint16)
    return Votes(labels, categories[rows, order], probabilities)


def joined(members: list[State], widths: Sequence[int] = ()) -> State:
    """The state of a whole model. Without `widths` its networks are one panel."""
    first = members[0]
    if not widths and len(members) == 1:
        return first
    columns, labels, facts = first.columns, first.labels, first.facts
    if widths:
        columns = Columns(widths[-1], None, {})
        taught = [member.facts for member in members if member.engine.count]
        facts = taught[0] if taught and taught.count(taught[0]) == len(taught) else {}
        labels = type(labels)(dict.fromkeys(label for m in members for label in m.labels.ids))
    engine = Ensemble(members, labels, widths or [columns.count])
    return State(first.owner, first.params, columns, labels, engine, facts)


def members_of(state: State) -> list[State]:
    """A state for each network."""
    if not isinstance(state.engine, Ensemble):
        return [state]
    if len(state.engine.panels) == 1:
        for member in state.engine.members:
            member.coder.take(state.columns)  # which grow with each new word
    return state.engine.members


def panels_of(state: State | None, widths: Sequence[int]) -> list[Panel]:
    """The networks of each width, or none for a width that was never taught."""
    members = members_of(state) if state else []
    taught = [member for member in members if member.engine.samples or member.engine.count]
    return [[m for m in taught if m.columns.count == width] for width in widths] or [members]


def consulted(state: State) -> list[State]:
    """After a prediction: the networks that made it."""
    if not isinstance(state.engine, Ensemble):
        return [state]
    return [member for member in members_of(state) if member in state.engine.consulted]


def shares_of(state: State, rows: Floats) -> Iterator[tuple[Panel, Selection, Floats]]:
    if isinstance(state.engine, Ensemble):
        members_of(state)
        return state.engine.shares(rows)
    return iter([([state], slice(None), rows)])


def check_panels(state: State, rows: Floats, y: Coded) -> None:
    """Raise ValueError unless each network has room for the classes of the rows that it gets."""
    if isinstance(state.engine, Ensemble):
        for panel, places, _ in state.engine.shares(rows):
            panel[0].check_room(Coded(y.codes[places], y.values))


def drop_lost_clusters(state: State) -> None:
    """After shrinking: give up the numbers of the clusters that have no box."""
    members = members_of(state)
    for member in members:
        for label in member.labels.ids.keys() - labels_in_use(member.network):
            member.labels.remove(label)
    for label in set(state.labels.ids).difference(*(member.labels.ids for member in members)):
        state.labels.remove(label)


def training_sets(state: State, rows: Floats, y: Coded) -> Iterator[tuple[State, Floats, Coded]]:
    """Each network's part of a training set. Voters get theirs in different orders."""
    if isinstance(state.engine, Ensemble):
        state.labels.admit(y)
    for panel, places, share in shares_of(state, rows):
        codes = y.codes[places]
        # The stream of a RandomState never changes.
        shuffler = panel[1:] and np.random.RandomState(state.params["random_state"] or 0)
        for member in panel:
            if shuffler and member is not panel[0]:
                order = shuffler.permutation(len(share))
                share, codes = share[order], codes[order]
            # The model warns once that it is out of room, whichever network is.
            member.known_full, member.overflowed = state.known_full, state.overflowed
            if (codes >= 0).any():
                yield member, share, Coded(codes, y.values)
            state.known_full = member.known_full
    state.labels.catch_up(max(len(member.labels.ids) for member in members_of(state)))


def numbered(state: State, member: State, rules: Sequence[Any]) -> list[Any]:
    """One network's rules, marked as its own. CBE's cues stay as they are."""
    if not isinstance(state.engine, Ensemble):
        return list(rules)
    network, before = state.engine.members.index(member) + 1, state.engine.categories_before(member)
    return [
        replace(rule, category=rule.category + before, extra={"network": network, **rule.extra})
        if isinstance(rule, Rule)
        else rule
        for rule in rules
    ]


def joined_rules(state: State, own: dict[State, Rules[Any]]) -> Rules[Any]:
    """The rules of a whole model, from those of each network."""
    first = next(iter(own.values()))
    if not isinstance(state.engine, Ensemble):
        return first
    rules = [rule for member in own for rule in numbered(state, member, own[member])]
    if len(state.engine.panels) == 1:
        grids = [grid for each in own.values() for grid in each.facts["grids"]]
        return Rules(rules, first.how, **first.facts | {"grids": grids})
    how = f"The network for a character's number of pieces answers. In each: {first.how}"
    networks = {state.engine.members.index(member) + 1: own[member].facts for member in own}
    return Rules(
        rules, how, algorithm=first.facts["algorithm"], decision="networks", networks=networks
    )
