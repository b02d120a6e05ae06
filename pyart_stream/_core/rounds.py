"""The rounds of microARTMAP and Boosted ARTMAP."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ._art import ffi, lib
from .engine import Engine, Floats, Ids, doubles, fraction, ids


class Outcome(NamedTuple):
    """`level` is the entropy or the training error that the last round left."""

    rounds: int
    level: float
    reached: bool


class Rounds:
    """A whole training set, held as cells beside an empty PROBART engine that it will teach."""

    def __init__(self, engine: Engine, rows: Floats, labels: Ids, step: float) -> None:
        if rows.shape != (len(labels), engine.n_inputs):
            raise ValueError("the rows or labels have the wrong shape")
        self._engine = engine
        rounds = lib.art_start_rounds(
            engine.model, engine.scratch, doubles(rows), len(rows), ids(labels), fraction(step)
        )
        if not rounds:
            raise MemoryError
        self._rounds = ffi.gc(rounds, lib.art_end_rounds)

    def _repeat(self, one_round: Any, settings: tuple[float, ...], turns: Iterable[int]) -> Outcome:
        """A round for each turn, until one gives a verdict."""
        level, done, verdict = ffi.new("double *"), 0, lib.ART_GO_ON
        for _ in turns:
            verdict = one_round(self._rounds, *settings, level)
            done += 1
            if verdict != lib.ART_GO_ON:
                break
        return Outcome(done, level[0], verdict == lib.ART_REACHED)

    def micro(self, h_max: float, H_max: float, turns: Iterable[int]) -> Outcome:
        outcome = self._repeat(lib.art_micro_round, (h_max, H_max), turns)
        lib.art_finish_micro(self._rounds)
        return outcome

    def boosted(self, e_max: float, turns: Iterable[int]) -> Outcome:
        return self._repeat(lib.art_boosted_round, (e_max,), turns)
