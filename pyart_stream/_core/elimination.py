"""The calls that only Categorization by Elimination has."""

from collections.abc import Callable
from typing import Any

from ._art import ffi, lib
from .engine import INFINITE, NONE, Engine


@ffi.def_extern()  # type: ignore[untyped-decorator]
def art_python_fetch(context: Any, cue: int, value: Any) -> None:
    read, errors = ffi.from_handle(context)
    try:
        number = read(cue)
    except BaseException as error:  # C cannot unwind it; an infinite value ends the decision
        errors.append(error)
        number = float("inf")
    ffi.cast("double *", value)[0] = number


def predict_lazily(engine: Engine, read: Callable[[int], float]) -> None:
    """Decide with only the cues that are needed. `engine.rank` then has the answer."""
    errors: list[BaseException] = []
    context = ffi.new_handle((read, errors))
    answer = ffi.new("art_vote *")
    if lib.art_predict_lazily(
        engine.model, engine.scratch, lib.art_python_fetch, context, lib.ART_FLOAT64, answer
    ):
        raise errors[0] if errors else ValueError(INFINITE)


def cue_order(engine: Engine) -> list[int]:
    return [lib.art_cue_at(engine.model, step) for step in range(engine.n_inputs)]


def cues_read(engine: Engine) -> list[int]:
    """After a prediction: the cues that it read, in order."""
    return [lib.art_cue_at(engine.model, step) for step in range(lib.art_cues_read(engine.scratch))]


def eliminations(engine: Engine) -> dict[int, int]:
    """After a prediction: the cue that eliminated each label that is out."""
    steps = ffi.unpack(lib.art_eliminations(engine.model, engine.scratch), engine.label_limit)
    return {
        label: lib.art_cue_at(engine.model, step)
        for label, step in enumerate(steps)
        if step != NONE
    }


def validity(engine: Engine, cue: int) -> float:
    return float(lib.art_cue_validity(engine.model, cue))


def class_range(engine: Engine, cue: int, label: int, tier: int) -> tuple[float, float]:
    """The low is above the high if the class has had no value on this numeric cue."""
    ends = ffi.new("double[2]")
    lib.art_cue_range(engine.model, cue, label, tier, ends)
    return ends[0], ends[1]


def cuts(engine: Engine, cue: int) -> list[float]:
    """Where the least-overlap bins of a numeric cue meet."""
    found = ffi.new("double[]", engine.label_limit)
    return sorted(set(found[0 : lib.art_cue_cuts(engine.model, cue, found)]))


def bin_of(engine: Engine, cue: int, value: float) -> list[int]:
    """The labels that this value of the cue leaves standing."""
    labels = ffi.new("uint16_t[]", engine.label_limit)
    return list(labels[0 : lib.art_cue_bin(engine.model, engine.scratch, cue, value, labels)])
