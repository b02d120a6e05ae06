"""The speed of the ink front ends, readers, pad decoders and commands, beside their peers."""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import dollarpy
import numpy as np
import serial

import pyart_stream as ps
from benchmarks.report import duration, fastest, write_table
from pyart_stream.streams.ink import json_line, read_ink
from pyart_stream.streams.pads import Pen, open_pad
from pyart_stream.streams.pads.virtual import FIRMWARES, HEIGHT, VirtualPad
from pyart_stream.streams.pads.writing import characters
from tests.support import ink_data
from tests.support.ink_data import Characters, labels, many_classes, one_of_each, taught

PAGE = "handwriting.md"
Row = tuple[object, ...]


def compared(ours: float, theirs: float) -> Row:
    ratio = theirs / ours
    return duration(ours), duration(theirs), f"{ratio:,.{1 if ratio < 100 else 0}f}"


# ---- Front ends ----


def with_points(character: ps.Character, count: int) -> ps.Character:
    """The same path as one stroke of so many points."""
    path = np.concatenate(character.strokes)
    places = np.linspace(0, len(path) - 1, count)
    stroke = np.column_stack([np.interp(places, range(len(path)), axis) for axis in path.T])
    return ps.Character([stroke], character.label)


def cloud(character: ps.Character) -> list[dollarpy.Point]:
    strokes = enumerate(character.strokes)
    return [dollarpy.Point(x, y, n) for n, stroke in strokes for x, y in stroke.tolist()]


def front_end(name: str, train: Characters, test: Characters, paper: bool = False) -> Row:
    """Whatever we were taught, dollarpy has one template a class."""
    pen, arrays = taught(train, ps.Strokes() if paper else ps.Ink()), [x.strokes for x in test]
    lists = [[stroke.tolist() for stroke in strokes] for strokes in arrays]
    templates = [dollarpy.Template(x.label, cloud(x)) for x in one_of_each(train)[0]]
    clouds = [cloud(x) for x in test[: max(1, 50 // len(templates))]]
    learner, peer = ps.from_bytes(pen.to_bytes()), dollarpy.Recognizer(templates)
    *ours, theirs = fastest(
        lambda: list(map(learner.learn_one, arrays, labels(test))),
        lambda: pen.predict(arrays),
        lambda: list(map(pen.predict_one, arrays)),
        lambda: list(map(pen.predict_one, lists)),
        lambda: [peer.recognize(list(points)) for points in clouds],
        rounds=3,
    )
    *others, from_lists = (seconds / len(test) for seconds in ours)
    times = *map(duration, others), *compared(from_lists, theirs / len(clouds))
    return name, f"{pen.n_categories_:,}", *times


def front_ends() -> Iterator[Row]:
    train, test = ink_data.pendigits("tra"), ink_data.pendigits("tes")[:300]
    firsts = one_of_each(train)[0]
    yield front_end("2 digits, one example each", firsts[:2], test)
    yield front_end("10 digits, one example each", firsts, test)
    for count in 4, 400, 40_000:
        resampled = [with_points(x, count) for x in test[: 120_000 // count]]
        yield front_end(f"the same, asked with {count:,} points", firsts, resampled)
    yield front_end("16 $1 gestures, one example each", *one_of_each(ink_data.gesture_people()[6]))
    yield front_end("all 7,494 pendigits", train, test)
    yield front_end("the same with `Strokes()`", train, test, paper=True)
    triples = many_classes(train, 1000, 5), many_classes(ink_data.pendigits("tes"), 300, 1)
    yield front_end("1,000 three-digit numbers, five examples each", *triples)


# ---- Readers. Each peer is the shortest program that reads this one file, and checks nothing. ----


def as_unipen(character: ps.Character) -> str:
    strokes = ("".join(f"{x:g} {-y:g}\n" for x, y in s.tolist()) for s in character.strokes)
    return f'.SEGMENT CHARACTER ? ? "{character.label}"\n' + "".join(
        f".PEN_DOWN\n{points}" for points in strokes
    )


def as_inkml(character: ps.Character) -> str:
    strokes = (", ".join(f"{x:g} {y:g}" for x, y in s.tolist()) for s in character.strokes)
    label = f'<annotation type="truth">{character.label}</annotation>'
    return f"<traceGroup>{label}{''.join(f'<trace>{x}</trace>' for x in strokes)}</traceGroup>\n"


def points_in(text: str) -> np.ndarray:
    return np.fromstring(text, sep=" ").reshape(-1, 2)


def plain_unipen(path: Path) -> list:
    segments = (text.split(".PEN_DOWN") for text in path.read_text().split(".SEGMENT")[1:])
    return [(head.split('"')[1], [*map(points_in, strokes)]) for head, *strokes in segments]


def plain_inkml(path: Path) -> list:
    return [
        (label.text, [points_in(trace.text.replace(",", " ")) for trace in traces])
        for label, *traces in ElementTree.parse(path).getroot()
    ]


def plain_json(path: Path) -> list:
    objects = map(json.loads, path.read_text().splitlines())
    return [(x["label"], [np.array(stroke, float) for stroke in x["strokes"]]) for x in objects]


FORMATS = {
    "UNIPEN": ("{}", as_unipen, "`str.split`, NumPy", plain_unipen),
    "InkML": ("<ink>{}</ink>", as_inkml, "ElementTree, NumPy", plain_inkml),
    "JSON lines": ("{}", json_line, "`json`, NumPy", plain_json),
}


def readers(folder: Path) -> Iterator[Row]:
    digits, path = ink_data.pendigits("tes"), folder / "ink"
    for name, (frame, write, peer, read) in FORMATS.items():
        for times in 1, 10:
            path.write_text(frame.format("".join(map(write, digits)) * times))
            count = len(digits) * times
            ours, theirs = fastest(lambda: list(read_ink(path)), partial(read, path), rounds=3)
            yield name, f"{count:,}", peer, *compared(ours / count, theirs / count)
    with ink_data.unipen_release() as release:
        capitals: list[ps.Character] = []
        (ours,) = fastest(lambda: capitals.extend(read_ink(release / "data" / "1b")), rounds=1)
    count = len(capitals)
    yield (
        "UNIPEN's set 1b, as released",
        f"{count:,}",
        "none",
        duration(ours / count),
        "",
        "",
    )


# ---- Commands ----

# What a user would write instead: 16 points along the path, and the nearest neighbour.
_NEIGHBOURS = """
import json, sys, numpy as np
from sklearn.neighbors import KNeighborsClassifier

def read(name):
    X, y = [], []
    for ink in map(json.loads, open(name)):
        path = np.concatenate(ink["strokes"]).astype(float)
        path = path[np.linspace(0, len(path) - 1, 16).astype(int)] - path.mean(axis=0)
        X.append(path.ravel() / np.abs(path).max()), y.append(ink["label"])
    return X, y

model = KNeighborsClassifier(1).fit(*read(sys.argv[1]))
for name in sys.argv[2:]:
    print(*model.predict(read(name)[0]), sep="\\n")
"""


def commands(folder: Path) -> Iterator[Row]:
    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)

    def ours(command: str) -> None:
        if command.startswith("train"):
            (folder / "m.art").unlink(missing_ok=True)
        run("-m", "pyart_stream", *command.split())

    for times in 1, 10:
        for part in "tra", "tes":
            (folder / part).write_text("".join(map(json_line, ink_data.pendigits(part))) * times)
        for command, files in (
            ("train tra --model m.art", ["tra"]),
            ("run tes --model m.art --frozen", ["tra", "tes"]),
            ("evaluate tra --test tes", ["tra", "tes"]),
        ):
            jobs = partial(ours, command), partial(run, "-c", _NEIGHBOURS, *files)
            seconds = fastest(*jobs, rounds=3 if times == 1 else 1)
            yield f"`{command.split()[0]}`", f"{times}x", *compared(*seconds)


# ---- Pads. Each peer reads one packet at a time with pyserial, and trusts it. ----


def plain_wacom4(port: serial.Serial) -> tuple:
    b = port.read(7)
    return (b[0] & 3) << 14 | b[1] << 7 | b[2], (b[3] & 3) << 14 | b[4] << 7 | b[5], b[3] & 8


def plain_isdv4(port: serial.Serial) -> tuple:
    b = port.read(9)
    return b[1] << 9 | b[2] << 2 | b[6] >> 5 & 3, b[3] << 9 | b[4] << 2 | b[6] >> 3 & 3, b[0] & 1


def plain_summa(port: serial.Serial) -> tuple:
    b = port.read(5)
    return b[1] | b[2] << 7, b[3] | b[4] << 7, b[0] & 1


def plain_text(port: serial.Serial) -> tuple:
    return tuple(map(float, port.readline().split(b",")))


PADS = {"wacom4": plain_wacom4, "isdv4": plain_isdv4, "summa": plain_summa, "text": plain_text}


def reports(count: int) -> list[Pen]:
    """Real digits in a line, each stroke followed by a lift."""
    points = [
        (x + 500 * (number % 10), y + HEIGHT / 2, down)
        for number, digit in enumerate(ink_data.pendigits("tes"))
        for stroke in digit.strokes
        for (x, y), down in [*((point, True) for point in stroke.tolist()), (stroke[-1], False)]
    ]
    return [Pen(*point, index / 100) for index, point in enumerate(points[:count])]


def pad(protocol: str, plain: Callable[[serial.Serial], tuple], pens: Sequence[Pen]) -> Row:
    data = b"".join(map(FIRMWARES[protocol].encode, pens))
    always_on = FIRMWARES[protocol]._replace(start=None)
    with VirtualPad(protocol) as ours, VirtualPad(protocol, always_on) as theirs:
        events = iter(open_pad(ours.port, protocol, report=lambda _: None))
        next(events)
        ours.send(b"\n")

        def decode() -> list[Pen]:
            ours.send(data)
            found = (event for event in events if isinstance(event, Pen))
            return [event for _, event in zip(pens, found, strict=False)]

        def decode_plainly() -> list[tuple]:
            theirs.send(data)
            return [plain(port) for _ in pens]

        with serial.Serial(theirs.port) as port:
            jobs = lambda: list(characters(pens)), decode, decode_plainly
            grouping, *decoding = (x / len(pens) for x in fastest(*jobs, rounds=3))
    return f"`{protocol}`", f"{len(pens):,}", duration(grouping), *compared(*decoding)


def main() -> None:
    warnings.simplefilter("ignore", ps.CapacityWarning)
    header = ["taught", "rules", "`learn_one`", "`predict`", "`predict_one`, arrays", "lists"]
    write_table(PAGE, "speed", [*header, "dollarpy", "times faster"], front_ends())
    ending = "ours", "peer's", "times faster"
    with tempfile.TemporaryDirectory() as name:
        write_table(PAGE, "readers", ["format", "characters", "peer", *ending], readers(Path(name)))
        write_table(PAGE, "commands", ["command", "size", *ending], commands(Path(name)))
    rows = [pad(*both, reports(count)) for both in PADS.items() for count in (6_000, 60_000)]
    write_table("pad.md", "decoders", ["`--pad`", "reports", "segmenter", *ending], rows)


if __name__ == "__main__":
    main()
