"""Calls on one sample that do all their work in C (samples.c)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ._art import ffi, lib
from ._samples import bind
from .engine import EngineLike, address_of


class Shortcut(NamedTuple):
    """Each takes a list, tuple, dict or array of numbers and known words.

    `predict(lock, x)` gives the label, `pack(x)` the row as bytes, and `learn(lock, x, y)` what
    `Engine.learn_row` does. `weigh(lock, x, ranks, classes)` gives a probability for each of
    `classes()`. For anything else, a new label too, they give NotImplemented.
    """

    predict: Callable[[Any, Any], Any]
    pack: Callable[[Any], Any]
    learn: Callable[[Any, Any, Any], Any]
    weigh: Callable[[Any, Any, int, Callable[[], dict[Any, None]]], Any]
    places: dict[str | int, int | None]  # of a dict's keys; a key added with None is passed over


def shortcut(
    engine: EngineLike,
    names: tuple[str, ...],
    words: tuple[dict[Any, float], ...],
    lists_numbers: bytearray,
    ids: dict[Any, int],
    labels: list[Any],
) -> Shortcut:
    """It goes on reading each column's `words`, `ids` and `labels`. Keep the engine beside it.

    Where a column `lists_numbers`, `pack` and `learn` take only the numbers among its `words`.
    """
    places: dict[str | int, int | None] = {name: place for place, name in enumerate(names)}
    places |= {place: place for place, name in enumerate(names) if name == str(place)}
    functions = (ffi.addressof(lib, f"art_{job}_row") for job in ("predict", "learn", "weigh"))
    addresses = map(address_of, (engine.session, *functions))
    predict, pack, learn, weigh = bind(*addresses, names, places, words, lists_numbers, ids, labels)
    return Shortcut(predict, pack, learn, weigh, places)


def row_packer(width: int, names: tuple[str, ...]) -> Callable[[Any], Any]:
    """A `pack` for rows of numbers that belong to no model. Use it from one thread."""
    places = {name: place for place, name in enumerate(names)}
    pack: Callable[[Any], Any] = bind(
        0, 0, 0, 0, names, places, ({},) * width, bytearray(width), {}, []
    )[1]
    return pack
