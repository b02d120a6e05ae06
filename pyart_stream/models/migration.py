"""Turning the default learner of file format 1 into today's.

It had a feature for each value of a categorical column, so a box could blend values. One that found
no room in the column's table was a low pattern over those features, from the bits of its hash. Text
of that kind is not in the file, so its pattern is listed as a word that stands in for it.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine, Floats, Settings
from .._core.format1 import OldStream, convert_stream
from .columns import FIRST_TEXT_CODE, MAX_WORDS, PATTERN_BITS, Columns

_OWN_HEIGHT, _PATTERN_HEIGHT = 1 / 2, 1 / 10  # of a range
_NEAR_CODES = 2048  # whole numbers to either side of the listed ones, whose patterns are tried

Patterns = NDArray[np.uint32]


def _patterns_of(codes: Floats, bits: int) -> Patterns:
    numbers = (np.abs(codes).view(np.int64) * np.sign(codes).astype(np.int64)).view(np.uint64)
    word = (numbers ^ numbers >> 32).astype(np.uint32)
    word = (word ^ word >> 16) * np.uint32(0x85EBCA6B)
    word = (word ^ word >> 13) * np.uint32(0xC2B2AE35)
    return (word ^ word >> 16) % np.uint32(1 << bits)


def _named(pattern: int) -> str:
    return f"(unnamed {pattern:04x})"


def stand_in(code: int, bits: int) -> str:
    """The word that a migrated model lists if it has learned the text of this hashed code."""
    return _named(int(_patterns_of(np.array([code], np.float64), bits)[0]))


def _text_codes(patterns: Patterns, columns: Columns, column: int) -> Floats:
    """Lists the stand-ins."""
    words = columns.vocabularies[column]
    found, places = np.unique(patterns, return_inverse=True)
    names = list(map(_named, found[: max(MAX_WORDS - len(words), 0)].tolist()))
    codes = [columns.code(column, len(words) + index) for index in range(len(names))]
    words.extend(names)
    return np.array([*codes, np.nan]).take(places, mode="clip")


def _whole_codes(patterns: Patterns, middle: float) -> Floats:
    """The nearest whole numbers that have these patterns, or NaN."""
    steps = np.arange(2 * _NEAR_CODES, -1, -1)  # of repeated indices, the last assignment stands
    near = np.rint(middle) + (steps + 1) // 2 * (-1.0) ** steps
    codes = np.full(1 << PATTERN_BITS, np.nan)
    codes[_patterns_of(near, PATTERN_BITS)] = near
    return codes.take(patterns)


def _unlisted_codes(heights: Floats, listed: list[float], columns: Columns, column: int) -> Floats:
    bits = heights[:, :PATTERN_BITS] > _PATTERN_HEIGHT / 2
    patterns = (bits @ (1 << np.arange(bits.shape[1]))).astype(np.uint32)
    if (middle := sorted(listed)[len(listed) // 2]) < FIRST_TEXT_CODE // 2:
        return _text_codes(patterns, columns, column)
    if bits.shape[1] == PATTERN_BITS:
        return _whole_codes(patterns, middle)
    return np.full(len(patterns), np.nan)


def _main_values(
    heights: Floats, listed: list[float], weights: Floats, columns: Columns, column: int
) -> tuple[Floats, float]:
    """The code of each box's main value, and the weight of a difference between two."""
    main = heights[:, : len(listed) or 1].argmax(axis=1)
    codes = np.array(listed or [np.nan])[main]
    purity = np.minimum(heights.max(axis=1) / _OWN_HEIGHT, 1)
    if len(listed) == heights.shape[1]:
        hashed = heights.max(axis=1) < 1.5 * _PATTERN_HEIGHT
        codes[hashed] = _unlisted_codes(heights[hashed], listed, columns, column)
        purity[hashed] = ~np.isnan(codes[hashed])
    # Two values differed by half a range on each one's feature. Blends made that count for less.
    weight = np.sqrt(np.mean(weights[main] ** 2) / 2) * max(purity.mean(), _PATTERN_HEIGHT)
    return codes, float(weight)


def _late_values(axis: offline.Axis, cells: Floats, n_words: int) -> tuple[Floats, float]:
    """The same for words that lay at -1, -2 and so on along an axis, with a share of its weight."""
    places = np.rint(axis.origin + cells * axis.step).clip(axis.low, axis.high)
    codes = np.where((-n_words <= places) & (places < 0), FIRST_TEXT_CODE - 1 - places, places)
    return codes, max(min(axis.high - axis.low, n_words), 1) ** -0.5


def _with_numbers(columns: Columns, column: int, codes: Floats) -> Columns:
    numbers = [x for x in np.unique(codes).tolist() if FIRST_TEXT_CODE // 2 < x < np.inf]
    return columns._replace(numbers={**columns.numbers, column: numbers}) if numbers else columns


@np.errstate(all="ignore")  # a range may be as long as a double allows
def migrated(
    old: OldStream, columns: Columns, settings_for: Callable[[Columns], Settings]
) -> tuple[Engine, Columns]:
    """`settings_for` gives those for the old model's parameters, with room for its boxes."""
    tables = [offline.get_codes(old, column) for column in range(old.n_inputs)]
    coded = [column for column, listed in enumerate(tables) if listed is not None]
    if columns.count != old.n_inputs or sorted(columns.nominal) != coded:
        raise ValueError("the columns contradict the model")
    before, columns = columns, columns.copy()._replace(late=frozenset())
    engine = Engine.build(settings_for(columns), columns.nominal)

    cells, axes, first = offline.get_boxes(old).cells, offline.get_axes(old), 0
    codes, weights = np.zeros((old.count, old.n_inputs)), np.ones(old.n_inputs)
    for column, listed in enumerate(tables if old.count else ()):
        span = slice(first, first := first + (1 if listed is None else old.max_values))
        middles, weights[column] = cells[:, span].mean(axis=2), old.weights[span.start]
        if listed is not None:
            heights = middles / offline.top_cell(old)
            codes[:, column], weights[column] = _main_values(
                heights, listed, old.weights[span], columns, column
            )
        elif column in before.late:
            n_words = len(columns.vocabularies[column])
            codes[:, column], share = _late_values(axes[column], middles[:, 0], n_words)
            weights[column] *= share
        if column in columns.vocabularies:
            columns = _with_numbers(columns, column, np.append(codes[:, column], listed or []))
    if columns.vocabularies != before.vocabularies:
        columns = columns._replace(pattern_bits=min(old.max_values, PATTERN_BITS))
    # A box whose value is not known gets one of its own, which says nothing of its class.
    unknown = ~np.isfinite(codes)
    codes[unknown] = np.flatnonzero(unknown) + 0.5
    convert_stream(engine, old, weights, offline.encode_rows(engine, codes)[..., 0])
    return engine, columns
