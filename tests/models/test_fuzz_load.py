"""Forged files, with a valid checksum, for the Python half of `load`. FUZZ_SECONDS runs longer."""

import json
import os
import random
import struct
import time
import zlib
from contextlib import suppress

import pytest

import pyart_stream as ps
from tests.saved_models.make import FOLDER

RUNS = 800
HEAD, END = 12, b"END \x04\0\0\0"
ODD_VALUES = [
    *(None, True, 0, 1, -1, 2, 0.5, 65536, 2**31, 2**64, 1e308, float("nan"), float("inf")),
    *("", "x1", "stable", "cbe", "rules", "ink", "window", "\ud800", "\0"),
    *([], [None], [0, 0], [[0, []]], [[]], ["a", "a"], {}, {"a": 1}),
]
ODD_BYTES = [b"\0\0", b"\xff\xff", b"\xff\x7f", b"\0\x80", b"\xef\x7f", b"\xef\xff", bytes(8)]


def sections_of(data):
    at = HEAD
    while at < len(data) - len(END) - 4:
        name, length = struct.unpack_from("<4sI", data, at)
        yield name, data[at + 8 : (at := at + 8 + length)]


def sealed(head, sections):
    data = head + b"".join(struct.pack("<4sI", name, len(x)) + x for name, x in sections) + END
    return data + struct.pack("<I", zlib.crc32(data))


def altered(node, rng):
    """The JSON value with one part replaced, dropped or repeated."""
    if not node or not isinstance(node, list | dict) or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if rng.random() < 0.85:
        node[key] = altered(node[key], rng)
    elif isinstance(node, list) and rng.random() < 0.5:
        node.append(node[key])
    else:
        del node[key]
    return node


def forged(data, spares, rng):
    sections = list(sections_of(data))
    for _ in range(rng.choice([1, 1, 2, 3])):
        name, content = sections[at := rng.randrange(len(sections))]
        if rng.random() < 0.2:
            sections[at : at + rng.randrange(2)] = rng.sample(spares, rng.randrange(2))
        elif name in (b"MODL", b"FRNT"):
            place = min(rng.randrange(len(content)) for _ in range(rng.choice([1, 2])))
            patch = rng.choice([rng.randbytes(1)] * 4 + ODD_BYTES)[: len(content) - place]
            sections[at] = name, content[:place] + patch + content[place + len(patch) :]
        else:
            sections[at] = name, json.dumps(altered(json.loads(content), rng)).encode()
    return sealed(data[:HEAD], sections)


@pytest.mark.parametrize(
    ("name", "section", "change"),
    [
        ("cbe-categorical", b"COLS", {"text": [[0, []], [2, []], [3, []]]}),
        ("stream-16", b"LABL", {"labels": [None] * 3}),
    ],
)
def test_sections_that_contradict_the_core_are_refused(name, section, change):
    data = (FOLDER / f"{name}.art").read_bytes()
    sections = dict(sections_of(data))
    sections[section] = json.dumps(json.loads(sections[section]) | change).encode()
    with pytest.raises(ps.ModelFileError):
        ps.from_bytes(sealed(data[:HEAD], sections.items()))


def test_a_network_saved_in_the_place_of_another_width_is_refused():
    data = ps.load(FOLDER / "strokes.art").to_bytes()
    sections = list(sections_of(data))
    first, second, third = [at for at, (name, _) in enumerate(sections) if name == b"PARM"][:3]
    sections[second:third] = sections[first:second]
    with pytest.raises(ps.ModelFileError):
        ps.from_bytes(sealed(data[:HEAD], sections))


def use(model, X, y):
    """The samples may no longer suit the model, a ValueError. Nothing else may go wrong."""
    calls = [
        ("predict", X),
        ("predict_proba", X),
        ("predict_proba_one", X[0]),
        ("classify_one", X[0]),
        ("explain_one", X[0]),
        ("rules",),
        ("learn_one", X[0], y[0]),
        ("partial_fit", X, y),
        ("forget", y[0]),
        ("predict_one", X[1]),
    ]
    for name, *arguments in calls:
        with suppress(ValueError):
            if hasattr(model, name):
                str(getattr(model, name)(*arguments))


@pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")
def test_a_forged_file_is_refused_or_gives_a_model_that_works_and_saves(tmp_path):
    paths = sorted(FOLDER.glob("*.art"))
    files = [
        (path.read_bytes(), json.loads(path.with_suffix(".json").read_text())) for path in paths
    ]
    data, asked = files[paths.index(FOLDER / "categorical.art")]
    files += [(ps.from_bytes(old).to_bytes(), questions) for old, questions in files]
    files += [(ps.from_bytes(data).compact(5).to_bytes(), asked)] * 2
    spares = [section for data, _ in files for section in sections_of(data)]
    end, runs, opened = time.process_time() + float(os.environ.get("FUZZ_SECONDS", "0")), 0, 0
    while runs < RUNS or time.process_time() < end:
        rng = random.Random(runs := runs + 1)
        data, asked = rng.choice(files)
        (tmp_path / "latest.art").write_bytes(forged(data, spares, rng))
        try:
            model = ps.load(tmp_path / "latest.art")
        except ps.ModelFileError:
            continue
        opened += 1
        use(model, asked["X"], asked["y"])
        assert ps.from_bytes(model.to_bytes()).to_bytes() == model.to_bytes()
    print(f"{runs:,} runs, {opened:,} opened")
    assert opened > runs / 20
