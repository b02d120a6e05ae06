"""Window's features in NumPy, and the script that one would write around them with scikit-learn.

python -m tests.support.window_peer learn|frozen|serial MODEL SOURCE
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

SIZE, HOP = 128, 64


def features(windows: Any) -> Any:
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
    parts = shape, bands**0.25, np.sqrt(bands / total[..., None])
    return np.concatenate(parts, 2).reshape(len(values), -1)


def learner() -> Any:
    """The quickest of scikit-learn's classifiers that learn from a stream."""
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


def _from_file(job: str, model: Path, source: str) -> None:
    import pandas

    table = pandas.read_csv(source, header=None)
    rows, labels = table.iloc[:, :-1].to_numpy(), table.iloc[SIZE - 1 :: HOP, -1]
    windows = np.lib.stride_tricks.sliding_window_view(rows, SIZE, 0)[::HOP]
    X = features(windows.swapaxes(1, 2))
    if job == "learn":
        model.write_bytes(pickle.dumps(learner().fit(X, labels)))
    print(*pickle.loads(model.read_bytes()).predict(X), sep="\n")


def _from_port(model: Path, name: str) -> None:
    import serial

    fitted, port = pickle.loads(model.read_bytes()), serial.Serial(name, 115200)
    print("Reading", file=sys.stderr, flush=True)
    rows, rest = [], b""
    while True:
        *lines, rest = (rest + port.read(port.in_waiting or 1)).split(b"\n")
        rows += [list(map(float, line.split(b",")[:-1])) for line in lines if line]
        while len(rows) >= SIZE:
            print(fitted.predict(features([rows[:SIZE]]))[0], flush=True)
            del rows[:HOP]


if __name__ == "__main__":
    job, model, source = sys.argv[1:]
    _from_port(Path(model), source) if job == "serial" else _from_file(job, Path(model), source)
