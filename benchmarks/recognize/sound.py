"""Sound on spoken digits, in noise, beside librosa, and on an emulated Cortex-M4.

python -m benchmarks.recognize.sound
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from librosa.feature import mfcc
from sklearn.ensemble import RandomForestClassifier

from benchmarks.report import print_table, write_result
from tests.support import sound_data as data
from tests.support import sound_trials as trials
from tests.support.data import Array

DECIBELS = (30, 20, 10)
BOARD_MEMORY = 30_000


def cepstra(samples: Array, rate: int) -> Array:
    """librosa's, with our frames, bands and coefficients."""
    hop = rate * 16 // 1000
    return mfcc(y=samples, sr=rate, n_mfcc=11, n_mels=20, n_fft=2 * hop, hop_length=hop)


def forest_accuracy() -> float:
    def described(words: list[data.Word]) -> tuple[list[Array], list[str]]:
        samples, digits = trials.pairs(words)
        parts = (np.array_split(cepstra(x[:, 0], data.RATE), 5, axis=1) for x in samples)
        return [np.ravel([part.mean(axis=1) for part in five]) for five in parts], digits

    forest = RandomForestClassifier(random_state=0)
    splits = map(trials.split, data.spoken().values())
    return float(np.mean([forest.fit(*described(a)).score(*described(b)) for a, b in splits]))


def in_noise() -> None:
    kinds = list(data.NOISES)
    shares = np.array([[trials.in_stream(kind, level)[:2] for level in DECIBELS] for kind in kinds])
    false = [trials.false_events(kind) for kind in kinds]
    levels = [f"{decibels} dB below" for decibels in DECIBELS]
    rows = [
        [kind, *(f"{once:.1%}, {right:.1%}" for once, right in pairs), events]
        for kind, pairs, events in zip(kinds, shares, false, strict=True)
    ]
    print_table(["synthetic noise", *levels, "events in an hour of it"], rows)
    spans = (f"{right.min():.1%} to {right.max():.1%}" for right in shares[..., 1].T)
    write_result("The same in a stream, with noise 30; 20; 10 dB below", "; ".join(spans))
    write_result("False words in an hour of each noise alone", f"{sum(false)}")


def on_m4() -> Iterator[list[str]]:
    ways = {f"--memory {BOARD_MEMORY}": {"memory": BOARD_MEMORY}, "--frozen": {"frozen": True}}
    words, digits = trials.pairs(trials.split(data.spoken()["george"])[1])
    for name, options in ways.items():
        with tempfile.TemporaryDirectory() as folder:
            run = trials.on_board("mps2", Path(folder), **options)
        right = run.model.score(list(map(trials.at_16_khz, words)), digits)
        yield [f"`export {name}`", f"{run.instructions:,}", f"{run.ram:,}", f"{right:.1%}"]


def main() -> None:
    scores = {
        "one word after another": trials.accuracy(),
        "shuffled, mean of 10": trials.accuracy(shuffles=10),
        "librosa's cepstra over five equal parts, and a random forest": forest_accuracy(),
    }
    own, shuffled, forest = scores.values()
    write_result(
        "Ten spoken digits, from five examples",
        f"{shuffled:.1%}, {own:.1%}; librosa and a forest {forest:.1%}",
    )
    in_noise()
    print_table(["on a Cortex-M4", "instructions a second", "bytes of RAM", "accuracy"], on_m4())


if __name__ == "__main__":
    main()
