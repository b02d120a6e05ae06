"""Synthetic examples of two classes for each front end, as the bytes that a sensor would send."""

import io
import wave

import numpy as np

SOUND_RATE = 8000
_rng = np.random.default_rng(0)


def text(values):
    noisy = values + _rng.normal(0, 0.02, values.shape)
    return "".join(f"{x:.3f},{y:.3f}\n" for x, y in noisy).encode()


def rows(which):
    return text(np.tile([5.0 * which, 1], (20, 1)))


def windows(which):
    turn = np.arange(128) * (0.3 + which)
    return text(np.column_stack([np.sin(turn), np.cos(turn)]))


def gestures(which):
    turn, rest = np.linspace(0, 2 * np.pi, 50)[:: 1 - 2 * which], np.zeros((80, 2))
    return text(np.vstack([rest, 5 * np.column_stack([np.sin(turn), 1 - np.cos(turn)]), rest]))


def sounds(which):
    time, rest = np.arange(3000) / SOUND_RATE, np.zeros(6000)
    whistle = np.sin(2 * np.pi * (500 + 2000 * time) * time)[:: 1 - 2 * which]
    samples = 9000 * np.concatenate([rest, whistle, rest])
    return (samples + _rng.normal(0, 20, len(samples))).astype("<i2").tobytes()


def endless_wav_header():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
    return file.getvalue()[:-4] + b"\xff\xff\xff\x7f"
