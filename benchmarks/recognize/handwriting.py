"""Accuracy on handwriting."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

import pyart_stream as ps
from benchmarks.report import print_table, write_result
from pyart_stream.streams.ink import read_ink
from tests.support import ink_data
from tests.support.ink_data import Characters, labels, one_of_each, taught

PAPER_TRAIN, PAPER_TEST, PAPER_RULES = 2106, 2092, 104
SPLITS = 10
DRAWS = 30  # of one example a class, for each person
TUNING_PEOPLE = 5  # the first people of the $1 set

Row = tuple[str, str]


def accuracy(pen: ps.Recognizer, characters: Characters, top: int = 1) -> float:
    codes, values = pen.answer(characters, ranks=top).ranking
    ranking = np.array([*values, None], object)[codes]
    return float((ranking == np.array(labels(characters), object)[:, None]).any(axis=1).mean())


def shuffled(items: Sequence, rng: np.random.Generator) -> list:
    return [items[index] for index in rng.permutation(len(items))]


def thirds(characters: Characters, seed: int) -> tuple[Characters, Characters]:
    mixed, cut = shuffled(characters, np.random.default_rng(seed)), len(characters) * 2 // 3
    return mixed[:cut], mixed[cut:]


def scrambled(character: ps.Character, rng: np.random.Generator) -> ps.Character:
    strokes = [stroke[:: rng.choice([1, -1])] for stroke in shuffled(character.strokes, rng)]
    return replace(character, strokes=strokes)


def whole_set(name: str, train: Characters, test: Characters) -> Iterator[Row]:
    pen, rng = taught(train), np.random.default_rng(0)
    yield name, f"{accuracy(pen, test):.2%} ({pen.n_categories_:,} rules)"
    mixed = accuracy(pen, [scrambled(character, rng) for character in test])
    yield "the same, with test strokes in random order and direction", f"{mixed:.2%}"


def other_splits(capitals: Characters) -> Row:
    splits = [thirds(capitals, seed) for seed in range(1, 6)]
    scores = [accuracy(taught(train), test) for train, test in splits]
    spread = f"{np.mean(scores):.2%} ({min(scores):.2%} to {max(scores):.2%})"
    return "UNIPEN capitals, mean of five other splits", spread


def paper_size(capitals: Characters) -> Iterator[Row]:
    def compacted(train: Characters) -> ps.Recognizer:
        return taught(train).compact(PAPER_RULES, train, labels(train))

    def small(train: Characters) -> ps.Recognizer:
        model = ps.StreamARTMAP(max_categories=PAPER_RULES, **ps.Ink.model_settings)
        return ps.Recognizer(ps.Ink(), model).fit(train, labels(train))

    def as_published(train: Characters) -> ps.Recognizer:
        model = ps.MicroARTMAP(H_max=0.2, choice="limit", ranges=(0, 255))
        return ps.Recognizer(ps.Strokes(), model).fit(train, labels(train))

    splits = [shuffled(capitals, np.random.default_rng(seed)) for seed in range(SPLITS)]
    for name, teach in (
        (f"{PAPER_TRAIN:,} capitals, top two, with room for {PAPER_RULES} boxes", small),
        (f"the full model, compacted to a list of {PAPER_RULES} rules", compacted),
        ("the same with `Strokes()` and `MicroARTMAP`", as_published),
    ):
        results = []
        for split in splits:
            pen, test = teach(split[:PAPER_TRAIN]), split[PAPER_TRAIN:][:PAPER_TEST]
            results.append((accuracy(pen, test, 2), accuracy(pen, test), pen.n_categories_))
        two, one, rules = np.mean(results, axis=0)
        yield name, f"{two:.2%} (top one {one:.2%}, {rules:.0f} rules)"


def gestures() -> Iterator[Row]:
    rng, scores = np.random.default_rng(0), []
    for person in ink_data.gesture_people():
        draws = [one_of_each(shuffled(person, rng)) for _ in range(DRAWS)]
        scores.append(np.mean([accuracy(taught(train), test) for train, test in draws]))
    yield "$1 gestures, one example a class, same person", f"{np.mean(scores):.2%}"
    untuned = np.mean(scores[TUNING_PEOPLE:])
    yield "the same, for the six people left out of tuning", f"{untuned:.2%}"


def merged(writer: Characters) -> Characters:
    return [replace(x, label=x.label.upper().replace("0", "O")) for x in writer]


def lined(writer: Characters) -> Characters:
    """UJI records no lines. These are the median top and bottom of the writer's first capitals."""
    heights = [np.concatenate(x.strokes)[:, 1] for x in one_of_each(writer)[0] if x.label.isupper()]
    top, baseline = np.median([(y.min(), y.max()) for y in heights], axis=0)
    return [replace(x, lines=(top, baseline)) for x in writer]


def uji(prepare: Callable[[Characters], Characters]) -> list[str]:
    """Each writer wrote every character twice: the first may be taught, the second is tested."""
    writers, scores = ink_data.uji_writers(), []
    for writer in writers:
        pen = taught([x for other in writers if other is not writer for x in prepare(other)])
        firsts, own = one_of_each(writer)[0], dict(zip(writer, prepare(writer), strict=True))
        first, second = [own[x] for x in firsts], [own[x] for x in writer if x not in firsts]
        before = accuracy(pen, first + second), accuracy(pen, second)
        scores.append((*before, accuracy(pen.partial_fit(first, labels(first)), second)))
    return [f"{score:.1%}" for score in np.mean(scores, axis=0)]


def segmented(gap: float) -> str:
    """The share of UJI's characters that come out whole, from one line with no pause in it."""
    whole = 0
    for writer in map(lined, ink_data.uji_writers()):
        segmenter, found, written, left = ps.Segmenter(), [], set(), 0.0
        for character in shuffled(writer, np.random.default_rng(0)):
            across = np.concatenate(character.strokes)[:, 0]
            strokes = [stroke + np.array([left - across.min(), 0]) for stroke in character.strokes]
            left += np.ptp(across) + gap * np.ptp(character.lines)
            written.add(np.concatenate(strokes).tobytes())
            for stroke in strokes:
                for x, y in stroke.tolist():
                    found += segmenter.feed(x, y, True, 0.0)
                found += segmenter.feed(0, 0, False, 0.0)
        found += segmenter.flush()
        whole += sum(np.concatenate(x.strokes).tobytes() in written for x in found)
    return f"{whole / sum(map(len, ink_data.uji_writers())):.1%}"


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    with ink_data.unipen_release() as release:
        capitals = list(read_ink(release / "data" / "1b"))
    train, test = thirds(capitals, 0)
    digits = ink_data.pendigits("tra"), ink_data.pendigits("tes")

    rows = [
        *whole_set("raw pendigits, unseen writers", *digits),
        *whole_set("UNIPEN capitals, two thirds to train", train, test),
        other_splits(capitals),
        *paper_size(test),
        *gestures(),
    ]
    print_table(["task", "measured"], rows)
    write_result("Handwritten digits, new writers", rows[0][1].split()[0])
    write_result("16 one-stroke gestures, from one example", rows[-1][1])

    kinds = {"35, merged": merged, "62": list, "62, with writing lines": lined}
    header = ["classes", "unseen writer", "second samples, before", "after one example a character"]
    print_table(header, [(name, *uji(prepare)) for name, prepare in kinds.items()])

    gaps = {f"{gap:g}": segmented(gap) for gap in (0.25, 0.5, 1.0)}
    print_table(["gap", *gaps], [["characters kept whole", *gaps.values()]])

    sets = {"KanjiVG's templates": "kanjivg", "written by hand": "kanji-learner"}
    kanji = (read_ink(ink_data.INK / f"{name}.jsonl.xz") for name in sets.values())
    whole = [f"{np.mean([*map(ink_data.is_kept_whole, each)]):.1%}" for each in kanji]
    print_table(["kanji", *sets], [["kept whole", *whole]])


if __name__ == "__main__":
    main()
