"""The rules in a rule list's engine, and the search that finds them."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._art import ffi, lib
from .engine import CERTAIN, NONE, Engine, Floats, doubles, ids

BINS: int = lib.ART_RULE_BINS
AT_LEAST: int = lib.ART_AT_LEAST
AT_MOST: int = lib.ART_AT_MOST
EQUAL: int = lib.ART_EQUAL
OR_EQUAL: int = lib.ART_OR_EQUAL

Bins = NDArray[np.uint8]
_TEST = np.dtype({"names": ["value", "column", "comparison"], "formats": ["f8", "u2", "u1"]}, True)


class Comparison(NamedTuple):
    """Of a sample's value with this one. OR_EQUAL is an alternative to the comparison before."""

    value: float
    column: int
    kind: int


class ListedRule(NamedTuple):
    """Labels are ids. `rival_share` is the part of the rule's mistakes that are the rival's."""

    comparisons: list[Comparison]
    label: int
    support: int = 0
    hits: int = 0
    rival: int = NONE
    rival_share: float = 0.0


class BinnedRule(NamedTuple):
    """`terms` says, for each column that the rule looks at, whether it holds for each bin."""

    terms: dict[int, NDArray[np.bool_]]
    label: int


def set_rules(engine: Engine, rules: Sequence[ListedRule], samples: int) -> None:
    tests = np.zeros(engine.capacity * engine.max_values, _TEST)
    listed = [comparison for rule in rules for comparison in rule.comparisons]
    if len(rules) > engine.capacity or len(listed) > len(tests):
        raise ValueError("the rules do not fit the model")
    tests[: len(listed)] = listed
    tests["value"] += 0.0  # the core has no negative zero
    records = [
        (support, hits, label, len(comparisons), rival, round(share * CERTAIN))
        for comparisons, label, support, hits, rival, share in rules
    ]
    made = ffi.new("art_rule[]", records), len(rules), ffi.from_buffer("art_test[]", tests)
    lib.art_set_rules(engine.model, *made, samples)


def get_rules(engine: Engine) -> list[ListedRule]:
    records = ffi.new("art_rule[]", engine.count)
    tests = np.zeros(engine.capacity * engine.max_values, _TEST)
    count = lib.art_get_rules(engine.model, records, ffi.from_buffer("art_test[]", tests))
    comparisons = map(Comparison._make, tests[:count].tolist())
    return [
        ListedRule(
            list(islice(comparisons, rule.n_tests)),
            rule.label,
            rule.support,
            rule.hits,
            rule.rival,
            rule.rival_share / CERTAIN,
        )
        for rule in records
    ]


def set_familiar_ends(engine: Engine, ends: Floats) -> None:
    """`ends` is (input, low or high). A value outside them leaves no confidence."""
    if ends.shape != (engine.n_inputs, 2) or not np.isfinite(ends).all():
        raise ValueError("the ends do not fit the model")
    lib.art_set_familiar_ends(engine.model, doubles(np.ascontiguousarray(ends, np.float64)))


def get_familiar_ends(engine: Engine) -> Floats:
    ends = np.empty((engine.n_inputs, 2))
    lib.art_get_familiar_ends(engine.model, doubles(ends))
    return ends


def search_rules(
    bins: Bins,
    last_bins: Sequence[int],
    has_words: Sequence[bool],
    labels: NDArray[Any],
    weights: NDArray[Any],
    *,
    max_rules: int,
    cost: float,
    rounds: int,
    seed: int = 0,
) -> list[BinnedRule]:
    """`bins` is (column, row), and csrc/host/offline/rule_search.h gives their meaning."""
    shape = len(last_bins), len(labels)
    if bins.shape != shape or (len(has_words), len(weights)) != shape or not bins.size:
        raise ValueError("the bins, labels or weights have the wrong shape")
    if max(bins.max(), *last_bins) >= BINS:
        raise ValueError("there are too many bins")
    arrays = [
        *(
            ffi.from_buffer("uint8_t[]", np.ascontiguousarray(array, np.uint8))
            for array in (bins.T, bins, last_bins, has_words)
        ),
        ids(labels),
        ffi.from_buffer("float[]", np.ascontiguousarray(weights, np.float32)),
    ]
    sizes = len(labels), seed, len(bins), int(labels.max()) + 1, max_rules, rounds
    found = ffi.new("art_binned_rule[]", max_rules)
    count = lib.art_search_rules(ffi.new("art_rule_problem *", [*arrays, *sizes, cost]), found)
    if not count:
        raise MemoryError
    return [
        BinnedRule(
            {
                term.column: np.frombuffer(ffi.buffer(term.holds), bool).copy()
                for term in rule.terms[0 : rule.n_terms]
            },
            rule.label,
        )
        for rule in found[0:count]
    ]
