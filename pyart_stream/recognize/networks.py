"""Several learners that act as one, each taking the rows of one width."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.container import Section
from ..models import Answers, Decision, Learner, Rule, Rules
from ..models.labels import Labels, as_array
from ..models.learner import decoded
from ..models.table import Coded, Floats, Table

_OF_THE_FIRST = [
    "notes",
    "algorithm",
    "one_pass",
    "supervised",
    "categorical",
    "get_params",
    "check_params",
]


class Networks:
    """Categories are numbered through all the networks, in the order of `rules`."""

    def __init__(self, models: Sequence[Learner], widths: Sequence[int]) -> None:
        if len(models) != len(widths):
            raise ValueError(f"There must be {len(widths)} networks, not {len(models)}.")
        self.models, self.widths = list(models), widths

    def _taught(self) -> list[Learner]:
        return [model for model in self.models if model.__sklearn_is_fitted__()]

    def _first_category(self, model: Learner) -> int:
        return sum(other.n_categories_ for other in self.models[: self.models.index(model)])

    def _shares(self, X: Table) -> Iterator[tuple[int, NDArray[np.intp], Table]]:
        """Each network that has rows, with their indices and values."""
        used = (~np.isnan(X.values) * np.arange(1, X.values.shape[1] + 1)).max(1, initial=0)
        chosen = np.where(used > 0, np.searchsorted(self.widths, used), -1)
        for network, width in enumerate(self.widths):
            if len(rows := np.flatnonzero(chosen == network)):
                yield network, rows, Table(X.values[rows, :width], X.names and X.names[:width])

    def fit(self, X: Table, y: Coded) -> None:
        fresh = [type(model)(**model.get_params()) for model in self.models]
        for network, rows, table in self._shares(X):
            fresh[network].fit(table, Coded(y.codes[rows], y.values))
        if not any(model.__sklearn_is_fitted__() for model in fresh):
            raise ValueError("There are 0 samples to learn from.")
        fresh[0].notes.update(self.notes)
        self.models = fresh

    def partial_fit(self, X: Table, y: Coded) -> None:
        self.answer(X, y)

    def answer(
        self, X: Table, y: Coded | None = None, *, ranks: int = 0, learn: bool = True
    ) -> Answers:
        n, kept, labels = len(X.values), ranks or 1, Labels()
        codes, categories = np.full((n, kept), -1), np.full(n, -1)
        shares = np.zeros((n, kept))
        for network, rows, table in self._shares(X):
            taught = y and Coded(y.codes[rows], y.values)
            part = self.models[network].answer(table, taught, ranks=kept, learn=learn)
            ids = [-1 if label is None else labels.add(label) for label in part.ranking.values]
            codes[rows] = np.array([*ids, -1])[part.ranking.codes]
            shares[rows] = part.probabilities
            before = self._first_category(self.models[network])
            categories[rows] = np.where(part.categories < 0, -1, part.categories + before)
        best, ranking = Coded(codes[:, 0], labels.values), Coded(codes[:, :ranks], labels.values)
        return Answers(best, shares[:, 0], ranking, shares[:, :ranks], categories)

    def predict(self, X: Table) -> NDArray[Any]:
        self._classes()
        return decoded(self.answer(X).labels)

    def predict_proba(self, X: Table) -> Floats:
        columns = {label: column for column, label in enumerate(self._classes())}
        shares = np.full((len(X.values), len(columns)), 1 / len(columns))
        for network, rows, table in self._shares(X):
            if (model := self.models[network]).n_categories_:
                shares[rows] = 0
                places = [columns[label] for label in model.classes_.tolist()]
                shares[rows[:, None], places] = model.predict_proba(table)
        return shares

    def _for_one(self, x: Floats) -> tuple[Learner, Floats]:
        present = np.flatnonzero(~np.isnan(x))
        network = bisect_right(self.widths, present[-1]) if len(present) else 0
        return self.models[network], x[: self.widths[network]]

    def predict_one(self, x: Floats) -> Any:
        model, row = self._for_one(x)
        return model.predict_one(row)

    def classify_one(self, x: Floats) -> Decision:
        model, row = self._for_one(x)
        decision = model.classify_one(row)
        if decision.category is None:
            return decision
        return replace(decision, category=decision.category + self._first_category(model))

    def predict_proba_one(self, x: Floats) -> dict[Any, float]:
        model, row = self._for_one(x)
        shares = model.predict_proba_one(row)
        return shares and {label: shares.get(label, 0.0) for label in self._classes()}

    def _classes(self) -> list[Any]:
        if not self._taught():
            return self.models[0].classes_.tolist()  # type: ignore[no-any-return]  # raises
        return Labels(x for model in self._taught() for x in model.classes_.tolist()).sorted()

    @property
    def classes_(self) -> NDArray[Any]:
        return as_array(self._classes())

    def forget(self, label: Any) -> None:
        knowing = [model for model in self._taught() if label in model.classes_.tolist()]
        for model in knowing or self.models[:1]:
            model.forget(label)

    def _numbered(self, model: Any, rules: Iterable[Any]) -> list[Any]:
        """One network's rules, marked as its own. CBE's cues stay as they are."""
        network, before = self.models.index(model), self._first_category(model)
        return [
            replace(x, category=x.category + before, extra={**x.extra, "network": network + 1})
            if isinstance(x, Rule)
            else x
            for x in rules
        ]

    def rules(self) -> Rules[Any]:
        taught: list[Any] = self._taught() or self.models[:1]
        own = [model.rules() for model in taught]
        rules = [x for pair in zip(taught, own, strict=True) for x in self._numbered(*pair)]
        how = f"The network for a character's number of pieces answers. In each: {own[0].how}"
        parts = {self.models.index(m) + 1: r.facts for m, r in zip(taught, own, strict=True)}
        return Rules(rules, how, algorithm=self.algorithm, decision="networks", networks=parts)

    def explain_one(self, x: Any) -> Any:
        model: Any
        model, row = self._for_one(np.asarray(x))
        reason = model.explain_one(row)
        return self._numbered(model, reason) if isinstance(reason, list) else reason

    def sections(self) -> list[Section]:
        return [section for model in self.models for section in model.sections()]

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._taught())

    def __getattr__(self, name: str) -> Any:
        if name in ("n_categories_", "n_samples_seen_", "nbytes"):
            return sum(getattr(model, name) for model in self.models)
        if name == "capacity_":
            return sum(model.capacity_ for model in self._taught())
        if name == "is_full_":
            return any(model.is_full_ for model in self.models)
        if name == "columns_":
            return (self._taught() or self.models)[-1].columns_
        if name in _OF_THE_FIRST:
            return getattr(self.models[0], name)
        if name == "kernel_":
            return (self._taught() or self.models)[0].kernel_
        raise AttributeError(f"A model of several networks has no {name!r}.")
