"""The alphabet, and the reading of printed lines."""

import contextlib
import itertools
import re
import time
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

import pyart_stream as ps
from benchmarks.report import duration, print_table, write_result
from pyart_stream.recognize.text.reader import NUMERALS
from pyart_stream.streams.ink import read_ink
from tests.support import ink_data
from tests.support import text_trials as trials
from tests.support.text_trials import Line, error, readings

TUNED_ON = 6  # every sixth capital and digit, from the first
CORRECTED = 5  # lines of each writer
SOURCES = {"apa": "sentences", "apb": "several rows", "ced": "single words"}
LENGTHS = (30, 300, 3000)  # strokes in one row

Row = Sequence[object]


def alphabet_rows() -> Iterator[Row]:
    pen = ps.alphabet()
    with ink_data.unipen_release() as release:
        for name, part in (("capitals", "1b"), ("digits", "1a")):
            every = read_ink(release / "data" / part, report=lambda _: None)
            unseen = [x for number, x in enumerate(every) if number % TUNED_ON]
            truth = np.array(ink_data.labels(unseen))
            kind = np.isin(pen.classes_, truth)
            likeliest = pen.classes_[kind][pen.predict_proba(unseen)[:, kind].argmax(axis=1)]
            shares = trials.among_their_kind(pen, unseen), np.mean(likeliest == truth)
            yield name, f"{len(unseen):,}", *(f"{share:.1%}" for share in shares)


def lesson_rows() -> Iterator[Row]:
    for source, name in SOURCES.items():
        own = [lines for lines in trials.writers() if lines[0].writer.startswith(source)]
        *right, count = sum(map(trials.after_one_example, own))
        yield f"{len(own)} of {name}", f"{count:,}", *(f"{x / count:.1%}" for x in right)


def scored(name: str, pairs: list[tuple[str, str]]) -> Row:
    folds = str.lower, str, lambda text: text.lower().replace(" ", "")
    count = sum(len(written) for _, written in pairs)
    return name, f"{count:,}", *(f"{error(pairs, fold):.1%}" for fold in folds)


def numbers(lines: list[Line]) -> Iterator[Line]:
    """The words of two or more numerals, each cut out of its line."""
    for line in lines:
        first = 0
        for word in line.text.split():
            if re.fullmatch(f"\\d[{re.escape(NUMERALS)}]+", word):
                pairs = zip(line.strokes, line.owners, strict=True)
                strokes = [x for x, owner in pairs if first <= owner < first + len(word)]
                yield line._replace(text=word, strokes=strokes)
            first += len(word)


def line_rows() -> Iterator[Row]:
    reader, lines = ps.TextReader(), list(itertools.chain(*trials.writers()))
    prose = [line for line in lines if line.is_prose]
    pairs = readings(reader, prose)
    yield scored("**prose**", pairs)
    for source, name in SOURCES.items():
        own = [x for x, line in zip(pairs, prose, strict=True) if line.writer.startswith(source)]
        yield scored(f"of that, {name}", own)
    yield scored(
        "prose, with late dots and bars", readings(reader, map(trials.with_late_dots, prose))
    )
    yield scored("prose, with no word list", readings(ps.TextReader(language=None), prose))
    yield scored("the other lines", readings(reader, (x for x in lines if not x.is_prose)))
    yield scored("their numbers, each alone", readings(reader, numbers(lines)))
    yield scored("the same, digits only", readings(ps.TextReader(digits=True), numbers(lines)))


def correction_rows() -> Iterator[Row]:
    pairs: dict[tuple[bool, bool], list[tuple[str, str]]] = {}
    for lines in trials.writers():
        reader = ps.TextReader()
        for corrected in (False, True):
            for line in lines[: CORRECTED * corrected]:
                with contextlib.suppress(ValueError):
                    reader.correct(line.strokes, line.text)
            for prose in (True, False):
                later = [line for line in lines[CORRECTED:] if line.is_prose == prose]
                pairs.setdefault((prose, corrected), []).extend(readings(reader, later))
    for (prose, corrected), found in sorted(pairs.items(), key=lambda item: not item[0][0]):
        name = f"later {'prose' if prose else 'other lines'}, {'after' if corrected else 'before'}"
        yield scored(name, found)


def one_row(count: int) -> list[np.ndarray]:
    """One writer's lines of prose, end to end."""
    strokes, left = [], 0.0
    for line in itertools.cycle(x for x in trials.writers()[0] if x.is_prose):
        points = np.concatenate(line.strokes)
        corner = np.array([points[:, 0].min() - left, np.median(points[:, 1])])
        strokes += [stroke - corner for stroke in line.strokes]
        left += np.ptp(points[:, 0]) + np.ptp(points[:, 1])
        if len(strokes) >= count:
            return strokes[:count]
    raise AssertionError


def delay_rows() -> Iterator[Row]:
    for count in LENGTHS:
        strokes, runs = one_row(count), []
        for _ in range(3):
            draft, times = ps.TextReader().start(), []
            for stroke in (*strokes, strokes[0][:1]):
                start = time.process_time()
                assert draft.add(stroke).text
                times.append(time.process_time() - start)
            runs.append(times)
        *each, dot = np.min(runs, axis=0)
        yield f"{count:,}", *map(duration, (np.median(each), max(each), dot))


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    header = "UNIPEN", "count", "other classes forgotten", "likeliest of its kind"
    print_table(header, characters := list(alphabet_rows()))
    write_result("The alphabet on capitals; on digits", "; ".join(row[2] for row in characters))
    header = "writers", "characters", "alphabet", "alphabet, taught", "empty model, taught"
    print_table(header, lesson_rows())
    header = "lines", "characters", "ignoring case", "with case", "ignoring case and spaces"
    lines = {row[0]: row for row in line_rows()}
    print_table(header, lines.values())
    for task, name in (
        ("Errors in printed prose", "**prose**"),
        ("Errors in other lines", "the other lines"),
    ):
        write_result(task, "{2}; {3} counting case".format(*lines[name]))
    print_table(header, correction_rows())
    header = "strokes in the row", "median", "longest", "a late dot at its start"
    print_table(header, delay_rows())


if __name__ == "__main__":
    main()
