"""What Sound is put through: spoken digits alone and in noise, noise alone, and emulated boards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import resample_poly

import pyart_stream as ps
from pyart_stream.bridge import export
from tests.support import emulators
from tests.support import sound_data as data
from tests.support.data import Array
from tests.support.footprint import output_of
from tests.support.instructions import PROBES, TICKS_AN_INSTRUCTION


def split(words: Sequence[data.Word]) -> tuple[list[data.Word], list[data.Word]]:
    return [w for w in words if w.take < data.TAUGHT], [w for w in words if w.take >= data.TAUGHT]


def pairs(words: Sequence[data.Word]) -> tuple[list, list[str]]:
    return [word.samples for word in words], [word.digit for word in words]


def taught(words: Sequence[data.Word]) -> ps.Recognizer:
    return ps.Recognizer(ps.Sound(data.RATE)).fit(*pairs(words))


def accuracy(shuffles: int = 0) -> float:
    """The mean over people, taught word by word or in this many random orders."""
    scores = []
    for lessons, tests in map(split, data.spoken().values()):
        orders = [np.random.default_rng(seed).permutation(len(lessons)) for seed in range(shuffles)]
        for order in orders or [range(len(lessons))]:
            scores.append(taught([lessons[i] for i in order]).score(*pairs(tests)))
    return float(np.mean(scores))


def in_stream(kind: str, decibels: float) -> tuple[float, float, int]:
    """The shares of test words that are found once, and found once and right; and other events."""
    rng, hits, labels, n_events = np.random.default_rng(0), [], [], 0
    for lessons, tests in map(split, data.spoken().values()):
        words, digits = pairs([tests[i] for i in rng.permutation(len(tests))])
        rows, spans = data.in_noise(words, kind, decibels, rng)
        events = ps.SensorStream(taught(lessons)).feed(rows)
        hits += [[e.decision.label for e in events if e.start < b and e.end > a] for a, b in spans]
        labels += digits
        n_events += sum(not any(e.start < b and e.end > a for a, b in spans) for e in events)
    right = [hit == [label] for hit, label in zip(hits, labels, strict=True)]
    return float(np.mean([len(hit) == 1 for hit in hits])), float(np.mean(right)), n_events


def false_events(kind: str, minutes: int = 60) -> int:
    stream, rng = ps.SensorStream(ps.Recognizer(ps.Sound(data.RATE))), np.random.default_rng(1)
    return sum(len(stream.feed(data.noise(kind, 60 * data.RATE, rng))) for _ in range(minutes))


class OnBoard(NamedTuple):
    """`model` is what was exported, and `samples` what it heard."""

    model: ps.Recognizer
    samples: Array
    labels: list[str]
    features: Array
    instructions: int  # for a second of sound
    ram: int  # with the stack


def at_16_khz(samples: Array) -> Array:
    return resample_poly(samples, 16000 // data.RATE, 1)


def on_board(board: str, folder: Path, n_words: int = 10, **options: Any) -> OnBoard:
    """Ten words of five examples each, exported; then a stream of test words in noise."""
    lessons, tests = split(data.spoken()["george"])
    words, digits = pairs(lessons)
    model = ps.Recognizer(ps.Sound(16000)).fit(map(at_16_khz, words), digits)
    exported = export(model, folder, **options)
    heard = pairs(tests[:: len(tests) // n_words])[0]
    samples = at_16_khz(data.in_noise(heard, "rumble", 30, np.random.default_rng(0))[0]).round()
    listed = ",".join(map(str, samples.clip(-32768, 32767).astype(int).ravel().tolist()))
    (folder / "samples.h").write_text(f"static const int16_t samples[] = {{{listed}}};\n")
    elf = emulators.build_cortex_m(board, folder / "x.elf", MODEL=folder, MAIN=PROBES / "listen.c")
    with emulators.counting(board, elf) as process:
        lines = []
        while len(line := process.stdout.readline().split()) > 1:
            lines.append(line)
    _, initialised, zeroed = output_of("arm-none-eabi-size", elf).splitlines()[1].split()[:3]
    return OnBoard(
        exported.model,
        samples,
        [words[0] for words in lines],
        np.array([words[1:] for words in lines], np.uint32).view(np.int32),
        round(int(line[0]) / TICKS_AN_INSTRUCTION[board] / len(samples) * 16000),
        int(initialised) + int(zeroed) + exported.stack,
    )
