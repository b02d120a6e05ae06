"""Window's features in NumPy, and the script that one would write around them with scikit-learn.

python -m tests.support.window_peer FILE basic|fine
"""

import sys
from typing import Any

import numpy as np

SIZE, HOP = 128, 64


def _scales(swing: Any) -> list[Any]:
    size, found = swing.shape[2], []
    spread = swing.std(2) + 1e-300
    sums = np.pad(swing, ((0, 0), (0, 0), (65, 64)), "edge").cumsum(2)
    for lag in (1 << scale for scale in range(8) if 4 << scale < size):
        start = 64 - lag // 2
        smooth = (sums[..., start + lag :][..., :size] - sums[..., start:][..., :size]) / lag
        slope = smooth[..., lag:] - smooth[..., :-lag]
        bend = slope[..., lag:] - slope[..., :-lag]
        for steps in (slope, bend):
            usual = np.abs(steps).mean(2, keepdims=True)
            found += [
                np.sqrt(usual[..., 0] / spread),
                (steps > usual).mean(2),
                (steps < -usual).mean(2),
            ]
        rises, cups = (slope[..., : -2 * lag] > 0).view("u1"), (bend > 0).view("u1")
        shapes = 4 * rises + 2 * cups[..., :-lag] + cups[..., lag:]
        found += [np.count_nonzero(shapes == shape, 2) / shapes.shape[2] for shape in range(8)]
    return found


def _fine(values: Any, swing: Any, shares: Any) -> list[Any]:
    size, parts = values.shape[2], []
    if size <= 32:
        edges = np.arange(min(size, 16) + 1) * size // min(size, 16)
        parts.append(np.add.reduceat(values, edges[:-1], 2) / np.diff(edges))
    if scales := _scales(swing):
        parts.append(np.stack(scales, 2))
    if (slices := min(shares.shape[2] // 16, 32)) >= 8:
        parts.append(shares.reshape(*shares.shape[:2], slices, -1).sum(3) ** 0.25)
    return parts


def features(windows: Any, fine: bool = False) -> Any:
    """From (windows, time, channels), in the order of `Window.aspects` for each channel."""
    values = np.ascontiguousarray(np.swapaxes(windows, 1, 2), np.float64)
    size, mean = values.shape[2], values.mean(2)
    swing, padded = values - mean[..., None], 1 << (size - 1).bit_length()

    taper = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)
    spectrum = np.fft.rfft(swing * taper, padded)[..., 1:] / padded
    power = spectrum.real**2 + spectrum.imag**2
    octaves = np.split(power, [padded >> k for k in range(6, 1, -1)], 2)
    bands = np.stack([octave.sum(2) for octave in octaves], 2)
    total = bands.sum(2) + 1e-300
    pitch = power @ np.arange(1, padded // 2 + 1) / total / padded

    stride = -(-size // 128)
    n = size // stride
    echo = np.fft.irfft(np.abs(np.fft.rfft(swing[..., : n * stride : stride], 2 * n)) ** 2)
    rhythm = echo[..., (n + 7) // 8 : 5 * n // 8].max(2).clip(0) / (echo[..., 0] + 1e-300)

    sizes = np.sqrt([swing.std(2), swing.max(2).clip(0), -swing.min(2).clip(max=0)])
    shape = np.stack([mean, abs(mean), *sizes, (swing > 0).mean(2), rhythm, pitch], 2)
    parts = [shape, bands**0.25, np.sqrt(bands / total[..., None])]
    if fine:
        parts += _fine(values, swing, power / total[..., None])
    return np.concatenate(parts, 2).reshape(len(values), -1)


def learner() -> Any:
    """The quickest of scikit-learn's classifiers that learn from a stream."""
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


def _learn_file(source: str, kind: str) -> None:
    import pandas as pd

    table = pd.read_csv(source, header=None)
    labels = table.pop(table.columns[-1]).to_numpy()[SIZE - 1 :: HOP]
    windows = np.lib.stride_tricks.sliding_window_view(table.to_numpy(), SIZE, axis=0)[::HOP]
    X = features(windows.transpose(0, 2, 1), kind == "fine")
    print(*learner().fit(X, labels).predict(X), sep="\n")


if __name__ == "__main__":
    _learn_file(*sys.argv[1:])
