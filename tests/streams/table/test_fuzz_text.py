"""Short seeded fuzzing of the text reader. FUZZ_SECONDS makes each run a long one."""

import csv
import io
import json
import re

import pytest
from hypothesis import strategies as st

from pyart_stream._core.rows import Dialect, split
from pyart_stream.streams import InputError, OptionError, Schema
from tests.streams.table.test_reader import NAMED, SAVED_FORMS, UNNAMED, read
from tests.support.fuzzing import run_property


@pytest.mark.slow
def test_the_scanner_stays_in_its_memory_and_its_shortcuts_change_nothing(fuzz):
    texts = [*SAVED_FORMS.values(), "a:0.12345678901234567,b:-1e-7\n"]
    texts += ['{"a": {"b": [1, "\\ud83d\\ude00\\n"]}, "c": null},\n', '[1, "a"]\n', "1,2,Total\n"]
    texts += ['{"a": 1.5, "b": -2, "b": "x"}\n' * 2]
    formats = [bytes([style, 2, 0b100000]) for style in (0, 1, 2, 3, 4, 9, 32, 36)]
    fuzz("fuzz_rows", [form + text.encode() for form in formats for text in texts], max_bytes=400)


PIECES = [b"1", b"2.5", b"a", b"x:", b"label", b"?", b",", b",", b";", b"\t", b" ", b'"', b"#"]
PIECES += [b"\n", b"\n", b"\r", b"\xff", b"\0", b"\xef\xbb\xbf", b"1,2,a\n", b"x,y,label\n"]
PIECES += [b"y,x,label\n", b"x:1,y:2\n", b"a,b,c\n", b",,\n", b'{"x":1,"y":2}\n', b"-", b"[1]"]
PIECES += [
    b"1,2,a\n2,3,b\n3,5,Total\n",
    b"#1,2\n",
    b"1,,a\n" * 8,
    b"1,b,a\n",
    b'{"x":1,"y":2,"z":3}\n',
    b"1;1.400;a\n",
    b"12:30",
    *(b"I (12) imu: ", b"9:5:00.1 -> ", b"(1, 2)", b">x:1\n>y:2\n", b"\x1b[0m", b"# x,y,label\n"),
    *(b"@relation r\n@attribute x real\n@data\n", b"0A", b"NA", b" cm", b"a,400,450,500\n", b"'"),
    b"".join(b"%d,%d,a\n" % (n, n * n % 5) for n in range(7)),
    None,
]
SCHEMAS = [None, None, NAMED, UNNAMED, Schema(2, text=frozenset({0, 1})), Schema(1, skipped=(0,))]
OPTIONS = [{}, {}, {"keep": ["1"]}, {"ignore": ["1"]}, {"columns": ["1-2"]}, {"categorical": ["2"]}]


def test_any_bytes_give_rows_or_a_message_however_they_are_cut():
    def same_outcome(pieces, size, options, **request):
        def outcome(size):
            chunks, data = [], b""
            for piece in [*pieces, None]:  # None is a port that opens again
                if piece is None:
                    chunks += [*(data[at : at + size] for at in range(0, len(data), size)), None]
                data = b"" if piece is None else data + piece
            try:
                found = read(chunks[:-1], **request, **options)
            except (InputError, OptionError) as error:
                return str(error)
            return found._replace(messages=sorted(found.messages.splitlines()))

        assert outcome(size) == outcome(1 << 20)

    run_property(
        same_outcome,
        400,
        pieces=st.lists(st.sampled_from(PIECES), max_size=30),
        size=st.integers(1, 9),
        options=st.sampled_from(OPTIONS),
        label=st.sampled_from([None, "first", "last", "none", "label", "2"]),
        schema=st.sampled_from(SCHEMAS),
        live=st.booleans(),
    )


def test_a_pipe_that_may_start_over_ends_up_read_as_it_would_be_in_one_piece():
    def same_rows(pieces, label):
        def outcome(chunks):
            try:
                return read(chunks, label, may_start_over=True, needs_label=False)[:2]
            except (InputError, OptionError):
                return None

        data = b"".join(filter(None, pieces))
        whole, by_line = outcome([data]), outcome(data.splitlines(keepends=True))
        assert whole == by_line or None in (whole, by_line)

    pieces = [piece for piece in PIECES if piece != b"y,x,label\n"]
    run_property(
        same_rows,
        200,
        pieces=st.lists(st.sampled_from(pieces), max_size=30),
        label=st.sampled_from([None, "first", "last", "none"]),
    )


COLUMNS = {
    "whole": lambda rng: rng.randrange(-5, 500),
    "binary": lambda rng: rng.randrange(2),
    "decimal": lambda rng: round(rng.gauss(0, 30), 2),
    "sparse": lambda rng: rng.choice([None, None, 1.5]),
    "word": lambda rng: rng.choice(["red", "dark blue", 'say "a, b"']),
    "same": lambda rng: "on",
}


def test_a_table_that_the_csv_module_writes_is_read_back_whole():
    def round_trip(kinds, length, label_place, live, rng, **style):
        rows = [[*(COLUMNS[kind](rng) for kind in kinds), rng.choice("ab")] for _ in range(length)]
        place, text = label_place % (len(kinds) + 1), io.StringIO()
        for *cells, label in [[*(f"x{n}" for n in range(len(kinds))), "label"], *rows]:
            csv.writer(text, **style).writerow([*cells[:place], label, *cells[place:]])
        assert read(text.getvalue(), live=live).rows == rows

    run_property(
        round_trip,
        100,
        kinds=st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4),
        length=st.sampled_from([1, 2, 5, 9, 70, 300]),
        label_place=st.integers(0, 4),
        live=st.booleans(),
        rng=st.randoms(use_true_random=True),
        delimiter=st.sampled_from(",;\t|"),
        quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    )


def leaves(value, name=""):
    """The names and texts that a JSON value stands for. An object is a tuple of pairs."""
    if isinstance(value, tuple | list):
        for key, item in value if isinstance(value, tuple) else enumerate(value, 1):
            yield from leaves(item, f"{name}{'.' if name else ''}{as_cell(str(key))}")
    else:
        yield name, as_cell(value) if isinstance(value, str) else json.dumps(value)


def as_cell(text):
    text = text.replace("\n", " ").replace("\r", " ").strip(" \t")
    return text.encode(errors="surrogatepass").decode(errors="replace")


KEYS = st.text(max_size=3)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = st.recursive(SCALARS, lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=6)


# Numbers as boards print them (01, .5, +1.), a negative word, a last comma, an array's end.
LAX_JSON = r"[\[:, -](0\d|[.+]\d)|\d\.\D|-NaN|, *[]}]|\} *\] *$"


def test_json_is_accepted_and_read_as_the_standard_library_does():
    def same_as_json_loads(row, escaped, place, dropped, slip):
        line = json.dumps(row, ensure_ascii=escaped)
        place = 1 + place % len(line)
        line = line[:place] + slip + line[place + dropped :]
        cells = split(line.encode(), Dialect(",", True, ".", json=True))
        try:
            spellings = {"parse_int": str, "parse_float": str, "parse_constant": str}
            value = json.loads(line.rstrip(", "), object_pairs_hook=tuple, **spellings)
        except ValueError:
            assert not cells or re.search(LAX_JSON, line)
        else:
            assert [cell[:2] for cell in cells] == list(leaves(value))

    run_property(
        same_as_json_loads,
        200,
        row=st.dictionaries(KEYS, VALUES, max_size=3),
        escaped=st.booleans(),
        place=st.integers(0, 200),
        dropped=st.sampled_from([0, 0, 1]),
        slip=st.just("") | st.sampled_from([*'"\\,:{}[]0-.e u', "\\ud83d"]),
    )


def test_a_json_row_is_read_the_same_whatever_the_order_of_its_keys():
    def same_rows(x, word, label, separators):
        def rows(keys):
            values = {"x": x, "w": word, "label": label}
            line = json.dumps({key: values[key] for key in keys}, separators=separators)
            return read(f'{{"x": 1, "w": "a", "label": "b"}}\n{line}\n{line}\n').rows

        assert rows(["x", "w", "label"]) == rows(["label", "w", "x"])

    separators = st.sampled_from([(",", ":"), (", ", ": "), (" ,  ", " :  ")])
    run_property(same_rows, 150, x=SCALARS, word=SCALARS, label=SCALARS, separators=separators)
