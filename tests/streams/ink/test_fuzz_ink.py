"""Short seeded fuzzing of all that reads ink. FUZZ_SECONDS makes each run a long one.

With atheris installed, `python -m tests.streams.ink.test_fuzz_ink TARGET [libFuzzer's options]`
lets coverage guide the same Python targets.
"""

import gc
import inspect
import itertools
import json
import math
import os
import random
import struct
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

import pyart_stream as ps
from pyart_stream.streams import InputError, Source
from pyart_stream.streams.ink import json_line
from pyart_stream.streams.ink.files import entries
from pyart_stream.streams.pads import SERIAL_PROTOCOLS, Pen, open_pad
from pyart_stream.streams.pads.writing import characters
from pyart_stream.web.link import Link
from tests.streams.ink.test_ink_files import INKML, JSON, UNIPEN
from tests.support.writing import Writer, open_notebook

RUNS = 400
PIECES = [*(bytes([byte]) for byte in b"\0\xff\r\n\t\"'!-:;,.<>[]{}#*?9\\"), b"1e999", b"9" * 400]
PIECES += [b"1e308", b"e-99", b"\\ud800", b"null", b"true", b"0", b"&#9;", b"\xef\xbb\xbf"]

FULL_UNIPEN = """.COORD T Y X\n.X_POINTS_PER_MM 10\n.Y_POINTS_PER_INCH 508\n.INCLUDE b\n.START_SET
.HIERARCHY WORD SIGN\n.COMMENT Class [a]\n.SEGMENT SIGN ? ? "\\""\n.PEN_DOWN\n0 8 3\n1 9.5 4\n"""
FULL_INKML = """<?xml version="1.0" encoding="UTF-8"?><i:ink xmlns:i="a"><definitions>
<context xml:id="c"><inkSource id="s"><traceFormat id="f"><channel name="Y" orientation="-ve"/>
<channel name="X"/></traceFormat><channelProperties>
<channelProperty channel="X" name="resolution" value="2"/>
<channelProperty channel="Y" name="resolution" value="1"/></channelProperties></inkSource></context>
</definitions><context inkSourceRef="#s"/><trace id="t" contextRef="#c">1 2 T,'1'#A,"1*</trace>
<traceGroup id="g"><traceView traceDataRef="t" from="2" to="3"/></traceGroup>
<traceGroup><traceView traceDataRef="g" to="1"/></traceGroup></i:ink>"""
PAD_CAPTURES = [
    b"\0" + bytes.fromhex("E8 4E 10 0C 3A 4C 24 E8 07 68 28 0F 50 6D A0 4E 10 00 3A 4C 40"),
    b"\1" + bytes.fromhex("A1 18 0E 0D 21 48 31 00 00 A5 18 0E 0D 21 48 31 00 00 80") + bytes(8),
    b"\2" + bytes.fromhex("99 38 17 52 09 99 38 47 52 09 98 38 17 52 09 D8 38 17 52 09"),
    b'\3 1,2,3,10\nx:1.5 y:2 z:3\nY;X;P;T\n1.400;2,5;3;900\n{"x": 1, "y": 2, "p": 0}\n',
]
STROKE = ["stroke", [[1, 2], [90, 700]], 0.7]
REQUESTS = [STROKE, ["key", "a", True], ["insert", " "], STROKE, STROKE, ["key", "b", True]]
REQUESTS += [["undo", 5], ["redo", 6], ["look", "a"], ["mend", 1, "c", False], ["forget", "c"]]
REQUESTS += [["bring back", "c"], ["move", -1], ["delete", True], ["clear"]]
MESSAGES = [json.dumps({"heard": 0, "request": [n, *x]}) for n, x in enumerate(REQUESTS, 1)]


def usable(found):
    for character in found:
        json_line(character)
    return len(ps.Ink().transform(found))


def read_file(data, _):
    """Gives ink that can be used and written again, or a message."""
    with suppress(InputError):
        found = entries(Source([data], "input"), lambda _: None)
        return usable([x for x in found if isinstance(x, ps.Character)])
    return 0


def read_pad(data, folder):
    """The first byte chooses the protocol and its settings. Time must never run backward."""
    choice = sum(data[:1])
    protocol = [*SERIAL_PROTOCOLS.values()][choice % 4]()
    protocol.size = (6400, 4800) if choice & 4 else None
    (capture := folder / "capture").write_bytes(data[1:])
    with suppress(InputError):
        contact = 100 if choice & 8 else None
        events = list(open_pad(str(capture), lambda: protocol, contact=contact, report=len))
        times = [event.time for event in events if isinstance(event, Pen)]
        assert times == sorted(times) and math.isfinite(sum(times))
        return usable(list(characters(events)))
    return 0


def obey_page(data, folder):
    """Each line is a message. The page must get JSON back, and all that it did can be undone."""
    pen = ps.Recognizer(ps.Ink(), ps.StreamARTMAP(max_categories=8))
    notebook, before = open_notebook(folder / "m", pen, language=None), pen.to_bytes()
    notebook.save = lambda: None  # the disk would take nearly all the time
    page = Writer(notebook)
    link = Link(page.session)
    for message in data.decode(errors="replace").splitlines():
        with suppress(ValueError):
            link.receive(message)
        json.dumps([link.replies_after(0), page.listen()], allow_nan=False)
    while page.state["history"]["undo"]:
        page.undo()
    assert (page.text, pen.to_bytes()) == ("", before)
    return len(notebook.lessons) > 0


TARGETS = {
    "unipen": (read_file, [UNIPEN.encode(), FULL_UNIPEN.encode()]),
    "inkml": (read_file, [INKML.encode(), FULL_INKML.encode()]),
    "json": (read_file, [JSON.encode()]),
    "pads": (read_pad, PAD_CAPTURES),
    "page": (obey_page, ["\n".join(MESSAGES).encode()]),
}


def damaged(seed, rng):
    data = bytearray(seed)
    for _ in range(rng.randint(1, 3)):
        at, start = rng.randrange(len(data)), rng.randrange(len(data))
        copied = data[start : start + rng.randrange(60)]
        data[at : at + rng.randrange(3)] = rng.choice([rng.choice(PIECES), copied])
    return bytes(data)


@pytest.mark.parametrize(
    "name", [*list(TARGETS)[:-1], pytest.param("page", marks=pytest.mark.slow)]
)
def test_damaged_input_gives_ink_that_can_be_used_or_a_message(name, tmp_path):
    (target, seeds), rng = TARGETS[name], random.Random(0)
    assert all(target(seed, tmp_path) for seed in seeds)
    end = time.process_time() + float(os.environ.get("FUZZ_SECONDS", "0"))
    runs = itertools.takewhile(lambda n: n < RUNS or time.process_time() < end, itertools.count())
    assert sum(target(damaged(rng.choice(seeds), rng), tmp_path) for _ in runs) > RUNS / 20


@pytest.mark.slow
def test_any_ink_is_safe_in_the_front_ends_and_the_segmenter(fuzz):
    reports = (struct.pack("<iiHH", n * n % 97, n * 9, 10, 255 * (n == 9)) for n in range(30))
    fuzz("fuzz_ink", [struct.pack("<iiI4B", 0, 900, 600, 3, 3, 0, 0) + b"".join(reports)], 4000)


@pytest.mark.slow
def test_any_text_is_safe_in_the_reader_of_points(fuzz):
    fuzz("fuzz_ink_text", [b"\2\0\1 1 2\n-3.5 4e1\n", b"\0\0\1 1 2 T,'1'-#A,\"1*,!0!0"], 100_000)


if __name__ == "__main__":
    import atheris

    target, seeds = TARGETS[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        for function in filter(inspect.isfunction, gc.get_objects()):
            if str(function.__module__).startswith(("pyart_stream.streams", "pyart_stream.web")):
                atheris.instrument_func(function)
        atheris.Setup([*sys.argv, corpus], lambda data: target(data, Path(scratch)))
        atheris.Fuzz()
