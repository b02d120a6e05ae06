"""Logs and files of every kind are read whole or named, from a file, a pipe or a port."""

import bz2
import gzip
import json
import lzma
import math
import random

import pytest

from pyart_stream.streams import InputError, OptionError, RowReader, Schema, open_source
from tests.streams.table.test_reader import BAD, BODY, CLEAN, NAMED, ROWS, bytewise, read

_RNG = random.Random(0)
READINGS = [[round(_RNG.gauss(mean, 1), 2) for mean in (0, 0, 9)] for _ in range(12)]
UNLABELLED = [[*row, None] for row in READINGS]


@pytest.fixture(params=["file", "pipe", "port"])
def source(request):
    """Reads text as a new model's `run` does. What is live comes a line at a time."""

    def read_from(text, label=None, **asked):
        data = text if isinstance(text, bytes) else text.encode()
        asked |= {"needs_label": False, "may_start_over": True}
        if request.param == "file":
            return read([data], label, live=False, **asked)
        lines = data.splitlines(keepends=True)
        if request.param == "pipe":
            return read(lines, label, **asked)
        return read([None, b"\n", *lines], label, baud=9600, **asked)

    return read_from


@pytest.fixture
def case(source, data_dir):
    return lambda name, *args: source((data_dir / "cases" / name).read_bytes(), *args)


def logged(form):
    return "".join(
        form.format(*row, s=f"{n + 5:02}", ms=950 + 25 * n) + "\n" for n, row in enumerate(READINGS)
    )


@pytest.mark.parametrize(
    ("name", "n_rows", "n_features"),
    [
        ("arduino-stamp-short.txt", 6, 3),
        ("esp-plain.log", 6, 3),
        ("esp-colour.log", 6, 3),
        ("tuples.txt", 6, 3),
        ("key-per-line.txt", 3, 3),
        ("dash-missing.txt", 6, 2),
        ("counter.txt", 6, 3),
        ("elapsed.csv", 6, 3),
        ("moa.arff", 6, 2),
    ],
)
def test_a_reported_log_is_read_as_rows_of_numbers(case, name, n_rows, n_features):
    rows, schema, _ = case(name)
    assert (len(rows), rows.count(BAD)) == (n_rows, 0)
    assert (schema.n_features, schema.text) == (n_features, frozenset())


@pytest.mark.parametrize(
    ("name", "cause"),
    [("hex.log", "hexadecimal"), ("libsvm.txt", "LIBSVM")],
)
def test_a_reported_file_that_is_not_read_is_named(case, name, cause):
    with pytest.raises(InputError, match=f"^in: .*{cause}"):
        case(name)


def test_a_header_in_another_encoding_is_refused_but_does_not_stop_a_port(data_dir):
    data = (data_dir / "cases/latin1.csv").read_bytes()
    for live in (True, False):
        with pytest.raises(InputError, match="is not UTF-8 text"):
            read([data], live=live)
    for start in (b"", b"\n"):
        found = read([None, start + data], baud=9600)
        assert (found.schema.names, len(found.rows)) == (None, 6)
        assert "is not UTF-8 text" in found.messages


def test_ages_in_words_are_words(case):
    rows, schema, _ = case("ages-in-words.csv")
    assert (rows[0], schema.text) == (["3 years", 10, "a"], {0})


def test_a_probe_that_starts_late_is_a_feature(case, source):
    assert sum("Temperature" in name for name in case("late-sensor.jsonl").schema.names) == 2
    lines = [{"a": n % 2} | ({"b": 5} if n >= 40 else {}) for n in range(50)]
    found = source("".join(json.dumps(line) + "\n" for line in lines))
    assert found.rows == [[line["a"], line.get("b"), None] for line in lines]
    resumed = source("".join(json.dumps(line) + "\n" for line in lines), schema=found.schema)
    assert resumed.rows == found.rows


@pytest.mark.parametrize(
    "form",
    [
        "9:5:{s}.1 -> {},{},{}",
        "[12:00:{s}.123] {},{},{}",
        "[{ms:>6}.123456] {} {} {}",
        "2026-03-14 10:00:{s},123 - root - INFO - {},{},{}",
        "2026-03-14T10:00:{s}+01:00 {};{};{}",
        "[00:00:{s}.000,000] <inf> main: x={} y={} z={}",
        "Mar 14 10:00:{s} pi python3[123]: {},{},{}",
        "03-14 10:00:{s}.123  1234  1234 D Sensor  : {} {} {}",
        "\x1b[0;32mI ({ms}) imu: {}, {}, {}\x1b[0m",
        "17123456{s}.5 {},{},{}",
        'tele/fan/SENSOR {{"x": {}, "y": {{"a": {}, "b": {}}}}}',
        "INFO:root:{},{},{}",
        "Accel: ({}, {}, {})",
        "<{},{},{}>",
        "[ {} {}  {}]",
        "array([{}, {}, {}])",
        "b'{},{},{}\\r\\n'",
        "{{'x': {}, 'y': {}, 'z': {}}}",
        "{},{},{};",
        "Humidity: {}%  Temperature: {}°C  Pressure: {} hPa",
        ">x:{}\n>y:{}\n>z:{}",
        "Temperature = {} *C\nPressure = {} hPa\nAltitude = {} m\n",
        "I ({ms}) imu: x: {}\nI ({ms}) imu: y: {}\nI ({ms}) imu: z: {}\n-----",
        "Accel: {},{}\nGyro: {}",
        "Acceleration X: {}, Y: {} m/s^2\nTemperature: {} degC",
        "{ms},{},{},{}",
        "{},{},{},{ms}",
        "17123456{s}123,{ms},{},{},{}",
    ],
)
def test_the_wrapping_and_the_clock_come_off_a_line(source, form):
    found = source("Booting\n" + logged(form))
    assert found.rows == UNLABELLED
    assert source(logged(form), schema=found.schema).rows == UNLABELLED


@pytest.mark.parametrize("label", ["W", "error", "walk"])
def test_a_label_before_the_numbers_is_no_wrapping(source, label):
    assert source(logged(label + " {} {} {}")).rows == [[*row, label] for row in READINGS]


def test_a_line_with_another_tag_or_half_its_brackets_is_bad(source):
    text = logged("I ({ms}) imu: ({},{},{})") + "I (9) gps: (1,2,3)\nW (9) imu: (1,2,3\n"
    assert source(text).rows == [*UNLABELLED, BAD, BAD]


def test_a_round_of_keys_that_lost_a_line_has_a_missing_value(source):
    found = source("x:1\ny:2\nx:3\ny:4\ny:6\nx:7\nx:9\ny:10\nz:a b\n")
    assert [row[:2] for row in found.rows[:5]] == [[1, 2], [3, 4], [None, 6], [7, None], [9, 10]]
    assert found.rows[5:] == [BAD]


@pytest.mark.parametrize("form", ["{}/{}/{}", "IMU {},{},{}", "$IMU,{},{},{}*5A", "{}f,{}f,{}f"])
def test_a_cell_that_is_mostly_digits_is_not_taken_for_a_word(source, form):
    with pytest.raises(InputError, match="no usable row"):
        source(logged(form))


def test_words_that_are_mostly_digits_are_pointed_out(source):
    found = source("age,x,label\n10-19,1,a\n20-29,2,b\n")
    assert found.rows == [["10-19", 1, "a"], ["20-29", 2, "b"]]
    assert "'10-19' are words, not numbers" in found.messages


def test_codes_that_might_be_hexadecimal_are_words(source):
    assert source("A11,6,A34,1169,good\nA12,48,A32,5951,bad\n", "last").schema.text == {0, 2}
    assert source("0208,FF30\n020A,FF31\n", categorical=["1-2"]).rows[0] == ["0208", "FF30", None]


@pytest.mark.parametrize(
    ("values", "is_clock"),
    [
        ([n % 40 for n in range(70)], True),
        ([1000 + 12 * n + n * n % 5 for n in range(70)], True),
        ([n + 500 * (n > 30) for n in range(70)], True),
        ([1773475200 + n * n // 7 for n in range(70)], True),
        ([n % 7 for n in range(70)], False),
        ([round(math.sin(n / 100), 5) for n in range(70)], False),
        (sorted(round(_RNG.random(), 5) for _ in range(70)), False),
        ([150, 160, 165, 180, 182, 195], False),
        ([1, 2, 3, 4], False),
    ],
)
def test_a_clock_is_known_by_its_steady_rise(source, values, is_clock):
    text = "q,x\n" + "".join(f"{value},{n * n % 11}\n" for n, value in enumerate(values))
    found = source(text)
    assert found.schema.names == ("q", "x")[is_clock:]
    assert ("a clock or counter" in found.messages) or not is_clock
    assert source(text, columns=["q", "x"]).schema.n_features == 2


def test_a_lone_ramp_is_a_feature(source):
    assert source("".join(f"{n},{'ab'[n > 9]}\n" for n in range(20))).rows[3] == [3, "a"]


def test_arff_may_have_comments_and_quotes(source):
    head = "% Walks\n@RELATION w\n@ATTRIBUTE x REAL\n@attribute 'y' real\n@attribute label {walk}\n"
    found = source(head + "@DATA\n" + BODY.replace("run", "'run'") + "% end\n")
    assert found[:2] == (ROWS, NAMED)
    with pytest.raises(InputError, match="sparse ARFF"):
        source(head + "@data\n{0 1, 2 walk}\n")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"1 | height:1.5 length:2.0\n", "Vowpal Wabbit"),
        (b"weather,city=ulm heat=8.5,wet=3 1465839830100400200\n", "InfluxDB"),
        (b"$GPGLL,4916.45,N,12311.12,W,225444,A*31\n", "NMEA"),
        (b'{"name": "l", "ink": [[[0, 0], [0, 9]]]}\n', "ink"),
        (b"PK\x03\x04\x14\0", "workbook"),
        (gzip.compress(CLEAN.encode(), mtime=0), "compressed"),
    ],
)
@pytest.mark.parametrize("live", [True, False])
def test_a_known_format_is_refused_by_name(data, name, live):
    with pytest.raises(InputError, match=name):
        read([data], "first", live=live)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_file_is_read_by_its_suffix(tmp_path, suffix, module):
    path, packed = tmp_path / f"rows.csv.{suffix}", module.compress(CLEAN.encode())
    path.write_bytes(packed)
    assert sum(len(block.usable) for block in RowReader(open_source(path))) == 3
    for damaged in (packed[:-9], packed[:12] + b"\xff" * 30, CLEAN.encode()):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=f"Cannot read .*rows.csv.{suffix}: "):
            list(RowReader(open_source(path)))


@pytest.mark.parametrize("scale", [1, 100])
def test_a_header_of_wavelengths_is_a_header(source, scale):
    rows = [["oak", *(round(value * scale, 2) + 2000 for value in row)] for row in READINGS]
    found = source("species,400,450,500\n" + "".join("{},{},{},{}\n".format(*row) for row in rows))
    assert (found.schema.names, len(found.rows)) == (("400", "450", "500"), len(rows))


@pytest.mark.parametrize("separator", [",", " "])
def test_the_header_that_numpy_writes_as_a_comment_is_used(source, separator):
    assert source(f"# Walks\n# {CLEAN}".replace(",", separator))[:2] == (ROWS, NAMED)
    assert source("# y,x,label\n-2,1.5,walk\n", schema=NAMED).rows == ROWS[:1]
    assert source(f"# taken on monday\n{BODY}".replace(",", separator)).schema.names is None


@pytest.mark.parametrize("form", ["{},{}\n", '{{"x": {}, "label": "{}"}}\n'])
@pytest.mark.parametrize("mark", ["NA", "NaN", "null"])
def test_a_mark_for_a_missing_label_is_no_class_unless_the_model_has_it(source, form, mark):
    text = form.format(1, "none") + form.format(2, mark)
    assert source(text, "last").rows == [[1, "none"], [2, None]]
    assert source(text, "last", classes=frozenset([mark])).rows[1] == [2, mark]
    assert source('{"x": 1, "label": "a"}\n{"x": 2, "label": NaN}\n').rows[1] == [2, None]


def test_a_point_that_may_group_thousands_is_named(source):
    text = "".join(f"1.{100 + n * 37 % 70};a\n" for n in range(70))
    assert "If it groups thousands" in source(text).messages
    with pytest.raises(InputError, match=r"holds 900 .* may group thousands"):
        source(text + "900;b\n")


def test_a_quoted_cell_in_a_file_may_hold_line_breaks():
    text = 'x,note,label\n1,"a\n\n# ""b"",\nc",p\n2,"open,q\n3,"d",q\nbad\n'
    for chunks in (text, bytewise(text)):
        found = read(chunks, live=False)
        assert found.rows == [[1, 'a  # "b", c', "p"], BAD, [3, "d", "q"], BAD]
        assert "line 8" in found.messages


def test_a_label_that_the_end_of_the_input_cut_short_is_not_learned(source):
    found = source(BODY + "1,1,wa")
    assert found.rows == [*ROWS, [1, 1, None]]
    assert "line" in found.messages and "'wa', which may be 'walk' cut short" in found.messages
    for whole in ("wa\n", "sit", "run"):
        assert source(f"{BODY}1,1,{whole}").rows[3] == [1, 1, whole.strip()]


def test_a_json_row_with_no_feature_is_bad(source):
    found = source('{"id": "q0", "x": 1, "label": "a"}\n{"id": "q1", "label": "late"}\n{}\n')
    assert found.rows == [[1, "a"], BAD, BAD]
    assert "has none of x" in found.messages
    text = '{"id": "q1", "label": "late"}\n{"x": 1, "label": "a"}\n'
    assert source(text).rows == source(text, schema=found.schema).rows == [BAD, [1, "a"]]
    with pytest.raises(InputError, match="needs 'x'"):
        source('{"xx": 1, "label": "a"}\n', schema=found.schema._replace(skipped=()))


def test_a_column_of_sentences_is_left_out(source):
    lines = [f"the soup was {taste} but the bread was fine," for taste in ("cold", "hot", "thin")]
    found = source("".join(map("{}{}\n".format, lines, BODY.split())))
    assert found.rows == ROWS
    assert "free text, which is not read" in found.messages
    with pytest.raises(InputError, match="free text is not read"):
        source("review,label\n" + "".join(f"{line}good\n" for line in lines))


def test_a_resumed_model_takes_no_column_for_its_label_by_a_guess(source):
    taught = {"schema": Schema(2, ("x", "y")), "classes": frozenset(["normal"])}
    assert source('{"device": "fan1", "x": 1, "y": 2}\n', **taught).rows == [[1, 2, None]]
    with pytest.raises(OptionError, match="one more than the model expects"):
        source("1,2,fan1\n", **taught)
    assert source("1,2,normal\n", **taught).rows == [[1, 2, "normal"]]
    assert source("x,y,label\n1,2,fault\n", **taught).rows == [[1, 2, "fault"]]


def test_words_keep_their_meaning_over_many_blocks():
    rows = [[f"town {n * n % 5003}", f'"{n % 2}"', f"c{n % 3}"] for n in range(40_000)]
    rows[30_000][0] = rows[35_000][0] = "a\x01"
    text = "".join(f'{a},"""{b[1]}""",{label}\n' for a, b, label in rows).encode()
    chunks = [b"a,b,label\n", *(text[at : at + 50_000] for at in range(0, len(text), 50_000))]
    assert read(chunks).rows == [BAD if "\x01" in row[0] else row for row in rows]
