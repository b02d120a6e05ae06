"""Spoken digits and bearings as WAV, and synthetic background noise to go with them."""

import io
import tarfile
import wave
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from tests.support.data import FOLDER, Array

RATE = 8000  # of the spoken digits
TAUGHT = 5  # takes of each word


class Word(NamedTuple):
    digit: str
    take: int
    samples: Array


def wav_files(name: str) -> dict[PurePosixPath, Array]:
    """Each file's 16-bit samples, as (time, 1)."""
    found = {}
    with tarfile.open(FOLDER / "sensors" / f"{name}.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".wav"):
                with wave.open(io.BytesIO(archive.extractfile(member).read())) as file:
                    samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
                found[PurePosixPath(member.name)] = samples[:, None].astype(float)
    return dict(sorted(found.items()))


@cache
def spoken() -> dict[str, list[Word]]:
    """Each person's words, digit by digit."""
    people: dict[str, list[Word]] = {}
    for path, samples in wav_files("spoken").items():
        people.setdefault(path.parts[-3], []).append(Word(path.parts[-2], int(path.stem), samples))
    return people


def as_wav(samples: Array, rate: int = RATE) -> bytes:
    """16 bits, from (time, channels)."""
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(samples).clip(-32768, 32767).astype("<i2").tobytes())
    return data.getvalue()


NOISES = ("white", "rumble", "mains hum", "swelling")


def noise(kind: str, count: int, rng: np.random.Generator) -> Array:
    """Synthetic, with a deviation of 1. The last swells and fades by 3 dB every four seconds."""
    values = rng.standard_normal(count)
    if kind == "rumble":
        values = lfilter([1], [1, -0.95], values)
    elif kind == "mains hum":
        turns = 2 * np.pi * 50 * np.arange(RATE) / RATE
        values += np.resize(sum(8 / k * np.sin(k * turns) for k in (1, 2, 3, 5, 7)), count)
    elif kind == "swelling":
        values *= np.resize(2 ** (np.sin(2 * np.pi * np.arange(4 * RATE) / (4 * RATE)) / 2), count)
    return values[:, None] / values.std()


def in_noise(
    words: Sequence[Array], kind: str, decibels: float, rng: np.random.Generator
) -> tuple[Array, list[tuple[int, int]]]:
    """One stream with 0.5 to 1.5 s between the words, and where each lies. The noise is this far
    below the median word."""
    parts, spans, at = [], [], 0
    for word in [*words, words[0][:0]]:
        parts += [np.zeros((rng.integers(RATE // 2, 3 * RATE // 2), 1)), word]
        at += len(parts[-2]) + len(word)
        spans.append((at - len(word), at))
    size = np.median([word.std() for word in words]) * 10 ** (-decibels / 20)
    return np.concatenate(parts) + size * noise(kind, at, rng), spans[:-1]


PITCHES = {"up": (500, 1500), "down": (1500, 500), "flat": (900, 900)}


def whistle(name: str, rate: int = RATE) -> Array:
    """Synthetic, in the counts of 16 bits."""
    pitch = np.linspace(*PITCHES[name], round(0.4 * rate))
    return (8000 * np.sin(2 * np.pi * pitch.cumsum() / rate) * np.hanning(len(pitch)))[:, None]


def whistled(names: Sequence[str], rate: int = RATE, seed: int = 0) -> Array:
    """Each after 0.6 s of noise, with as much after the last."""
    gap = np.zeros((round(0.6 * rate), 1))
    rows = np.concatenate([gap, *(x for name in names for x in (whistle(name, rate), gap))])
    return rows + np.random.default_rng(seed).normal(0, 20, rows.shape)
