"""Files as people save and type them read like clean ones, or get a message naming the cause."""

import json
import math
import re
import tracemalloc
from itertools import chain, repeat
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyart_stream.streams import (
    InputError,
    OptionError,
    Request,
    RowReader,
    Schema,
    Source,
    open_source,
)

BAD = "bad row"


class Read(NamedTuple):
    rows: list
    schema: Schema
    messages: str


def rows_of(block):
    """A block as plain rows: features, then the label; None is missing."""
    table, labels = block.features, block.labels
    usable = zip(table.values.tolist(), labels.codes.tolist(), strict=True)
    for is_usable in block.usable:
        if not is_usable:
            yield BAD
            continue
        values, code = next(usable)
        cells = [
            None if math.isnan(value) else table.text[i][int(value)] if i in table.text else value
            for i, value in enumerate(values)
        ]
        yield [*cells, None if code < 0 or block.suspect else labels.values[code]]
    assert next(usable, None) is None


def read(data, label=None, *, live=True, baud=None, may_start_over=False, **request):
    chunks = [data.encode()] if isinstance(data, str) else data
    messages, rows = [], []
    source = Source(chunks, "in", live, baud=baud)
    start_over = (lambda: rows.clear() or True) if may_start_over else None
    reader = RowReader(source, Request(label, **request), messages.append, start_over=start_over)
    for block in reader:
        rows += rows_of(block)
    assert reader.n_bad == rows.count(BAD)
    return Read(rows, reader.layout.schema, "\n".join(messages))


def bytewise(text):
    return [bytes([byte]) for byte in text.encode()]


CLEAN = "x,y,label\n1.5,-2,walk\n3,4.25,run\n5,6,walk\n"
ROWS = [[1.5, -2, "walk"], [3, 4.25, "run"], [5, 6, "walk"]]
BODY = CLEAN.partition("\n")[2]
NAMED = Schema(2, ("x", "y"), frozenset(), "label", 2)
UNNAMED = Schema(2, label_slot=2)

SAVED_FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "bom": "\ufeff" + CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    "quoted decimal commas": 'x,y,label\n"1,5",-2,walk\n3,"4,25",run\n5,6,walk\n',
    "exponents": CLEAN.replace("1.5", "+15E-1"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n  \n,,\n"),
    "comments": "# made 2024, 3 rows\n" + CLEAN.replace("run\n", "run\n// 7,8,sit\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "title": "Experiment 3\n\n" + CLEAN,
    "title with a comma": "Walking, running\n" + CLEAN,
    "padded title": "Report,,\n,,\n" + CLEAN,
    "export details": "Sample rate,100\nDevice,Nano 33\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "terminal log": "=~=~= PuTTY log 2023.02.14 11:03:16 =~=~=\nBMP388 / BMP390 test\n" + CLEAN,
    "group names": "Position,,Result\n" + CLEAN,
    "units": "x,y,label\nm,m,\n" + BODY,
    "units and dashes": "x,y,label\n-,[m],-\n" + BODY,
    "repeated header": CLEAN.replace("run\n", "run\n\ufeffX,Y,Label\n"),
    "reordered header": "x,y,label\n1.5,-2,walk\ny,x,label\n4.25,3,run\n6,5,walk\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "x,y,label\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "x,y,label,\n" + BODY,
    "row numbers": ",x,y,label\n0,1.5,-2,walk\n1,3,4.25,run\n2,5,6,walk\n",
    "time stamps": "Time (s),x,y,label\n0,1.5,-2,walk\n1,3,4.25,run\n2,5,6,walk\n",
    "dates": "when,x,y,label\n" + "".join(f"2024-10-17 14:55:15,{row}\n" for row in BODY.split()),
    "serial monitor clock": "".join(f"14:55:15.123 -> {row}\n" for row in CLEAN.split()),
    "sample separators": CLEAN.replace("run\n", "run\n-,-,-\n"),
    "json": "".join(
        json.dumps(dict(zip(["x", "y", "label"], r, strict=True))) + "\n" for r in ROWS
    ),
    "plotter": "x:1.5,y:-2,label:walk\nx:3,y:4.25,label:run\ny:6,X:5,label:walk\n",
    "plotter with spaces": "x: 1.5 y: -2 label: walk\nx=3 y=4.25 label=run\nx:5\ty:6 label:walk\n",
}


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("text", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text, live):
    for chunks in (text, bytewise(text)):
        found = read(chunks, live=live)
        assert (found.rows, found.schema.names) == (ROWS, NAMED.names)
    assert read(text, live=live, schema=NAMED).rows == ROWS


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.replace(",", " "),
        BODY.replace(",", ";").replace(".", ","),
        BODY.replace("\n", ",\n"),
        "Run 3\n" + BODY,
        "Report,,\n" + BODY,
        "-,-,-\n" + BODY,
        "waiting, please\n" * 20 + BODY,
    ],
)
def test_a_file_without_a_header_loses_no_row(text, live):
    for label in (None, "last", "3"):
        assert read(text, label, live=live)[:2] == (ROWS, UNNAMED)
    assert read(text, live=live, schema=NAMED).rows == ROWS


@pytest.mark.parametrize(
    ("line", "label", "schema"),
    [
        ("1,2,a", None, None),
        ("a,1", None, None),
        ("1 2 a", None, None),
        ("1 a", "last", None),
        ("1,2,0", "last", None),
        ("1,2,", "last", None),
        ("?,1,2", "first", None),
        ("1,nan,a", None, None),
        ("red,2,class 1", "last", None),
        ("p,x,s,x", "first", None),
        ("x:1,y:2", "none", None),
        ("7", "none", None),
        ("x,y,label\n1,2,?", None, None),
        ("x,spam\n1,spam", "spam", None),
        ("sky,air,label\nsunny,hot,no", None, None),
        ("1,spam", None, Schema(1, ("x",), label_name="spam", label_slot=1)),
        ("1,0,a", None, Schema(2, ("0", "1"), label_name="label", label_slot=2)),
        ("1,2", None, NAMED),
        ("1,,a", None, NAMED),
        ("1,2,3,4,5", None, NAMED),
        ("y,x\n1,2", None, NAMED),
        ("7", None, Schema(1, label_slot=1)),
        ("red,round", None, Schema(2, text=frozenset({0, 1}), label_slot=2)),
    ],
)
def test_a_lone_row_comes_out_before_more_input_is_asked_for(line, label, schema):
    def chunks():
        yield line.encode() + b"\n"
        pytest.fail("the reader waited for another line")

    reader = RowReader(Source(chunks()), Request(label, schema=schema), print)
    assert len(next(block for block in reader if len(block.usable)).usable) == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,0.4x,a", "line 3: column 'y' holds '0.4x'"),
        ("1,high,a", "not a number (for a column of words, pass --categorical)"),
        ("1,inf,a", "not finite"),
        ("1,1e999,a", "not finite"),
        ("ovf,1,a", "not finite"),
        ("1,1_0,a", "not a number"),
        ("1,0x10,a", "not a number"),
        ("#DIV/0!,1,a", "'#DIV/0!'"),
        ('1,"1,234",a', "the decimal mark here is '.'"),
        ("1,12 cm,a", "without units or grouping"),
        ("1,2,3,a", "has 4 fields, but a row with a label needs 3"),
        ("1,a", "needs 3, and field 2 holds 'a'"),
        ('1,2,"a', "quotes do not pair up"),
        ('1,2,a"', "quotes do not pair up"),
        ("1,2,a\x1b[2J", r"'1,2,a\x1b[2J' holds control characters"),
        ("1,2," + "a" * (1 << 20), "longer than 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_reported_with_its_line_and_left_out(row, message):
    found = read(f"x,y,label\n1.5,2,a\n{row}\n3,4,b\n")
    assert found.rows == [[1.5, 2, "a"], BAD, [3, 4, "b"]]
    assert message in found.messages
    assert "line 3" in found.messages


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("first", ["about 5,1,a", "#REF!,1,a", "1,a"])
def test_a_bad_first_row_does_not_decide_the_columns(first, live):
    assert read(f"x,y,label\n{first}\n{BODY}", live=live)[:2] == ([BAD, *ROWS], NAMED)


def test_a_file_that_starts_in_the_middle_of_a_line_keeps_its_columns():
    assert read("2,walk\n" + BODY, live=False).rows == [BAD, *ROWS]


def test_missing_marks_are_missing_among_numbers_and_words_among_words():
    found = read("n,w,label\n?,,a\nNaN,NA,none\n,?,\n1,b,?\nn/a,c,b\n")
    assert found.rows == [
        [None, None, "a"],
        [None, "NA", "none"],
        [None, None, None],
        [1, "b", None],
        [None, "c", "b"],
    ]


def test_labels_keep_their_text():
    found = read('1,"naïve, ""x"""\n2,-1\n3,01\n4,Cafe\u0301\n5,"#"\n', "last")
    assert [row[1] for row in found.rows] == ['naïve, "x"', "-1", "01", "Café", "#"]


def test_a_table_of_words_is_read_with_or_without_a_header():
    body = "sunny,hot,no\nrain,hot,yes\nsunny,mild,yes\n"
    rows = [line.split(",") for line in body.split()]
    assert read(body, "last").rows == rows
    with_header = read(f"sky,air,play\n{body}sky,air,play\n{body}", "last")
    assert (with_header.rows, with_header.schema.names) == (rows * 2, ("sky", "air"))


def test_numbers_in_a_header_are_names_when_it_names_the_label():
    assert read("400,410,class\n1,2,a\n").schema.names == ("400", "410")
    known = Schema(2, ("400", "410"), label_name="class", label_slot=2)
    assert read("410,400\n2,1\n", schema=known).rows == [[1, 2, None]]
    assert read(",410,400,class,note\n0,2,1,a,x\n", schema=known).rows == [[1, 2, "a"]]


def test_json_has_null_for_missing_and_takes_a_question_mark_as_a_label():
    lines = [
        {"a": {"x": 1, "y": [2]}, "on": True, "label": "?"},
        {"label": None, "on": 'a "b", c', "a": {"y": [None]}},
        {"a": {"x": "high", "y": [2]}, "on": True, "label": "up"},
    ]
    text = "Booting\n" + "".join(json.dumps(line) + "\n" for line in lines) + '{"a": {"x": 1\n'
    found = read(text)
    assert found.schema.names == ("a.x", "a.y.1", "on")
    assert found.rows == [[1, 2, "true", "?"], [None, None, 'a "b", c', None], BAD, BAD]
    assert 'line 5: \'{"a": {"x": 1\' is not a JSON row' in found.messages
    assert read('[1, 2e0, "a"]\n' + "[" * 100_000).rows == [[1, 2, "a"], BAD]


def test_a_json_file_has_a_column_for_each_key_and_may_be_one_array():
    text = '[\n{"x": 1},\n{"label": "a", "x": 2, "note": "n"},\n{"x": 3, "label": "b"}\n]'
    assert read(text, live=False).rows == [[1, None, None], [2, "n", "a"], [3, None, "b"]]


def test_columns_are_chosen_by_name_number_or_range():
    text = "id,a,b,c,reaction_time,label\n1,2,3,4,5,p\n"
    assert read(text).schema.names == ("a", "b", "c", "reaction_time")
    assert "Left out: id" in read(text).messages
    assert read(text, columns=["ID", "3-4"]).rows == [[1, 3, 4, "p"]]
    assert read(text, ignore=["a", "4-5"]).rows == [[3, "p"]]
    with pytest.raises(OptionError, match="contradicts"):
        read(text, columns=["a"], schema=read(text).schema)
    with pytest.raises(InputError, match="no column is left"):
        read("time,label\n1,a\n")


def test_the_columns_left_out_are_remembered_for_rows_without_a_header():
    schema = read("millis,x,note,y,label\n1,2,n,3,0\n", ignore=["note"]).schema
    assert read("7,2,n,3,1\n8,2,n,3\n", schema=schema).rows == [[2, 3, "1"], [2, 3, None]]
    assert read("2,3\n2,3,1\n", schema=schema).rows == [[2, 3, None], [2, 3, "1"]]
    schema = read("7,2,3,a\n", ignore=["1"]).schema
    for request in ({}, {"ignore": ["1"]}, {"columns": ["2-3"]}):
        assert read("8,4,5,b\n", "last", schema=schema, **request).rows == [[4, 5, "b"]]
        assert read("8,4,5\n", schema=schema, **request).rows == [[4, 5, None]]
    assert read("4,5,b\n", schema=schema).rows == [[4, 5, "b"]]


SHEET = [(round(1.37 * n % 5, 2), 100 + 7 * n % 31, n % 3) for n in range(12)]
SUMS = [round(sum(column), 2) for column in zip(*SHEET, strict=True)]


@pytest.mark.parametrize(
    ("form", "rows", "last"),
    [
        ("{},{},c{}", 12, f"{SUMS[0]},{SUMS[1]},Total"),
        ("{},{},c{}", 12, f"{SUMS[0]:.1f},,合計"),
        ("{},{},c{}", 12, f"{SUMS[0] / 12:.2f},{SUMS[1] / 12:.1f},Average"),
        ("{},{},c{}", 12, f"{SUMS[0]},{SUMS[1]},Grand total:"),
        ("{},{},c{}", 2, "1.37,207,TOTAL"),
    ],
)
def test_a_row_of_totals_is_skipped_with_a_note(form, rows, last):
    text = "x,y,label\n" + "".join(form.format(*row) + "\n" for row in SHEET[:rows])
    for chunks in (text + last, bytewise(text + last)):
        found = read(chunks)
        assert found.rows == read(text).rows
        assert f"line {rows + 2} was skipped as a row of totals" in found.messages


@pytest.mark.parametrize(
    "text",
    [
        "1,1,a\n2,2,a\n3,3,a\n6,6,b\n",
        "1,1,low\n" * 9 + "9,9,high\n",
        "1,poor\n3,good\n" * 5 + "2,average\n",
        "2.6,average\n" + "1.5,poor\n3.5,good\n" * 50 + "2.5,average\n",
        "0,0,ok\n1,0,ok\n" * 4 + "4,0,fault\n",
        "".join(f"{n},ok\n" for n in (25, 16, 24, 17, 23, 18, 22, 19, 21, 20)) + "205,alarm\n",
        "1,1,a\n2,2,a\n" * 4 + "12,12,b\n" * 9,
        "0,0,partial\n" * 9 + "0,0,total\n",
    ],
)
def test_a_row_that_happens_to_add_up_is_data(text):
    assert len(read(text).rows) == text.count("\n")


@pytest.mark.parametrize("caption", ["Subtotal", "a Total"])
def test_a_captioned_row_that_sums_its_group_is_skipped(caption):
    text = f"1,5,a\n2,3,a\n3,8,{caption}\n7,1,b\n7,1,{caption}\n4,4,c\n14,13,Total\n"
    for chunks in (text, bytewise(text)):
        found = read(chunks)
        assert [row[2] for row in found.rows] == ["a", "a", "b", "c"]
        assert found.messages.count("skipped as a row of totals") == 3


def test_a_point_that_groups_digits_is_not_taken_for_a_decimal_one():
    assert read("950;a\n1.400;b\n", live=False).rows == [[950, "a"], BAD]
    assert read("9;a\n1.400;b\n", live=False).rows == [[9, "a"], [1.4, "b"]]


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("top", ["", "tag,x,label\n", "#tag,x,label\n", "# tag,x,label\n"])
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("first", ["#ff00{:02x}", "#10{}", "#café{}", "//host/{}"])
@pytest.mark.parametrize("count", [3, 100, 1500])
def test_a_first_cell_may_start_as_a_comment_does(count, first, separator, top, live):
    rows = [[first.format(n % 5), n % 7 + 0.5, "ab"[n % 2]] for n in range(count)]
    lines = [",".join(map(str, row)) + "\n" for row in rows]
    body = "".join([*lines[:2], "# 1, 2\n#end\n", top, *lines[2:]])
    text = f"# made on monday\n{top}{body}".replace(",", separator)
    for chunks in [text, bytewise(text)][: 1 + (count < 1000)]:
        found = read(chunks, "last", live=live)
        assert (found.rows, found.schema.names) == (rows, ("tag", "x") if top else None)
        assert ("For a comment, put a space" in found.messages) == ("#ff" not in first)


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("above", [1, 100])
def test_a_colour_among_words_is_a_row_however_late_it_comes(above, live):
    found = read("red,1\n" * above + "# a note, 2\n#ff0000,2\n#00ff00,x\n", "first", live=live)
    assert found.rows == [[1, "red"]] * above + [[2, "#ff0000"], BAD]


def test_a_pipe_answers_a_row_of_a_colour_at_once():
    chunks = iter([b"#ff0000,1,2\n", b"#00ff00,3,4\n"])
    blocks = RowReader(Source(chunks, "in", live=True), Request("first"), print)
    assert next(x for x in blocks if len(x.usable)).labels.values == ["#ff0000"]
    assert next(chunks) == b"#00ff00,3,4\n"


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    ("comments", "row"),
    [
        ("#123456,2,run\n" * 70, [1, 2, "walk"]),
        ("#sun,2,run\n" * 70, ["sun", 2, "walk"]),
        ("".join(f"#setting{n},{n}\n" for n in range(20)), ["sun", 2, "walk"]),
        ("#rain,2,run\n", ["sun", 2, "walk"]),
    ],
    ids=["numbers", "words", "settings", "ambiguous"],
)
def test_rows_that_were_struck_out_stay_comments_and_are_pointed_out(comments, row, live):
    found = read(f"x,y,label\n{comments}" + "{},{},{}\n".format(*row) * 2, live=live)
    assert found.rows == [row] * 2
    assert "line 2 starts with #" in found.messages


def test_a_comment_that_looks_like_a_row_of_words_is_pointed_out():
    text = "sky,label\nsun,go\nrain,stay\n#fog,stay\n"
    assert "line 4 starts with #" in read(text).messages
    assert "starts with #" not in read("#" + text.replace("#", "")).messages


def test_rows_below_a_reordered_header_are_judged_only_by_it():
    text = "x,w,label\n1,p,a\nw,x,label\n# note\n2,q\n"
    assert read(text) == read(bytewise(text))


@pytest.mark.parametrize("form", ["{},{},{}", '{{"x": {}, "w": "{}", "label": "{}"}}'])
@pytest.mark.parametrize("live", [True, False])
def test_the_first_value_of_an_empty_column_says_what_it_holds(form, live):
    def last_rows(*values):
        text = "".join(form.format(1, value, "a") + "\n" for value in [""] * 70 + [*values])
        assert read(text, live=live).rows == read(bytewise(text), live=live).rows
        return [row if row is BAD else row[1] for row in read(text, live=live).rows[70:]]

    assert last_rows("12 cm", "red", "", 5) == [BAD, "red", None, "5"]
    assert last_rows(5, "red") == [5, BAD]


def test_a_late_json_key_is_left_out_unless_it_may_be_a_misspelt_feature():
    rows = [{"x": 1, "label": "a"}, {"x": 2, "note": "n", "label": "b"}, {"xx": 3, "label": "a"}]
    found = read("".join(json.dumps(row) + "\n" for row in rows))
    assert found.rows == [[1, "a"], [2, "b"], BAD]
    assert "Left out: note" in found.messages


def test_json_rows_of_many_widths_are_all_read():
    rows = [{"label": "a"} | dict.fromkeys("stuvwxyz"[: 1 + n % 8], -n) for n in range(600)]
    found = read("".join(json.dumps(row) + "\n" for row in rows), live=False)
    assert [row[0] for row in found.rows] == list(range(0, -600, -1))


def test_a_json_line_that_swells_with_its_names_does_not_stop_the_reading():
    swelling = json.dumps({"k" * 190: [1] * 230_000})
    assert read(f'{swelling}\n{{"x": 1, "label": "a"}}\n').rows[-1] == [1, "a"]


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("header", ["", "sky,air,play\n"])
def test_a_long_table_of_few_different_words_loses_no_row(header, live):
    assert len(read(header + "sunny,hot,no\nrain,hot,yes\n" * 500, "last", live=live).rows) == 1000


def test_a_class_named_target_makes_no_header():
    found = read("1,2,target\n3,4,other\n5,6,target\n", live=False)
    assert (len(found.rows), found.schema.names) == (3, None)


def test_a_broken_json_array_is_bad_though_its_first_column_is_left_out():
    assert read("[1,2,3]\n[4,5,6\n", "last", ignore=["1"]).rows == [[2, "3"], BAD]


def test_a_pipe_that_nobody_waits_on_is_judged_as_a_file():
    assert read("2,walk\n" + BODY, prompt=False).rows == [BAD, *ROWS]


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        (lambda size: "1," + "a" * (size - 2), 1 << 20),
        (lambda size: "1," * (size - 1) + "a", 65_536),
        (lambda size: '{"x":' * size + "1" + "}" * (size - 1) + ',"label":"a"}', 32),
        (lambda size: f'{{"{"x" * size}":1,"label":"a"}}', 200),
    ],
    ids=["bytes", "fields", "depth", "name"],
)
def test_a_row_at_a_limit_is_read_and_one_past_it_is_refused(line, limit):
    assert len(read(line(limit), "last").rows) == 1
    for size in (limit + 1, 7 * limit):
        with pytest.raises(InputError, match=f"1 MB|{limit:,} "):
            read(line(size), "last")


@pytest.mark.parametrize("live", [True, False])
def test_blank_lines_and_dashes_cut_the_rows_wherever_the_bytes_are_cut(live):
    text = "x,y\n1,1\n2,2\n\n3,3\n# no cut\nbad\n4,4\n-,-,\n5,5\n\n"
    for chunks in ([text.encode()], bytewise(text)):
        seen, cuts = 0, []
        for block in RowReader(Source(chunks, live=live), Request("none"), print):
            cuts += [seen + cut for cut in block.cuts]
            seen += len(block.labels.codes)
        assert cuts == [2, 4, 5]


def test_every_capture_is_read_or_gets_a_message(data_dir):
    files = [*data_dir.glob("captures/*.*"), *data_dir.glob("sensors/*/**/*.*")]
    for file in files:
        messages = []
        reader = RowReader(open_source(file), Request(needs_label=False), messages.append)
        widths = {block.features.values.shape[1] for block in reader if len(block.usable)}
        assert len(widths) == 1, file
        if "sensors" in file.parts:
            row = rb" *-?\d+(\.\d+)?(, *-?\d+(\.\d+)?){%d} *" % (widths.pop() - 1)
            lines = file.read_bytes().splitlines()
            assert reader.n_usable == sum(bool(re.fullmatch(row, line)) for line in lines), file
        assert not reader.n_bad or "was skipped" in "".join(messages), file
    assert len(files) > 20


def test_declared_codes_are_categorical():
    assert read(CLEAN, categorical=["Y"]).rows[1] == [3, "4.25", "run"]
    with pytest.raises(OptionError, match="reads as numbers"):
        read(CLEAN, categorical=["y"], schema=NAMED)


@pytest.mark.parametrize("text", ["1,2,3\n", "a,1,b\n", "1,a,2\n", "class,x,target\n1,2,3\n"])
def test_an_unclear_label_is_asked_for(text):
    with pytest.raises(OptionError, match="which column is the label"):
        read(text)


@pytest.mark.parametrize("label", ["z", "0", "4", "-1"])
def test_a_label_that_is_no_column_is_refused_with_the_choices(label):
    with pytest.raises(OptionError, match="x, y, label"):
        read(CLEAN, label)


def test_a_known_schema_finds_its_columns_by_name():
    found = read("Label,note,Y,X\nwalk,fine,-2,1.5\n", schema=NAMED)
    assert found.rows == ROWS[:1]
    assert "Left out: note" in found.messages
    assert read("y,x\n-2,1.5\n", "label", schema=NAMED).rows == [[1.5, -2, None]]
    with pytest.raises(InputError, match="needs 'y'"):
        read("x,z,label\n1,2,a\n", schema=NAMED)


def test_rows_without_the_label_column_are_only_predicted():
    found = read("a,1,2\n3,4\nb,5,6\n", "first")
    assert found.rows == [[1, 2, "a"], [3, 4, None], [5, 6, "b"]]
    assert "line 2" in found.messages
    assert read("3,4\n5,6,b\n", "last", schema=UNNAMED).rows == [[3, 4, None], [5, 6, "b"]]


@pytest.mark.parametrize(("text", "label"), [(BODY, "first"), (CLEAN, "x"), (CLEAN, "none")])
def test_a_label_that_contradicts_the_schema_is_refused(text, label):
    with pytest.raises(OptionError):
        read(text, label, schema=NAMED)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"# 1,2,a\n", "only comments"),
        (b"x,y,label\n", "a header or title"),
        (json.dumps([{"x": 1, "label": "a"}] * 2).encode(), "one object on each line"),
        (json.dumps([{"x": 1, "label": "a"}] * 2, indent=1).encode(), "one object on each line"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"x;y;label\n1.234,5;2;a\n", "no usable row"),
    ],
)
def test_input_without_a_usable_row_says_why(data, message):
    with pytest.raises(InputError, match=message):
        read([data])


def test_warnings_are_rate_limited_and_every_bad_row_is_counted():
    found = read(CLEAN + "1,x,a\n" * 1000)
    assert found.rows.count(BAD) == 1000
    assert found.messages.count("skipped") < 15


def test_a_header_of_the_wrong_width_is_reported_and_not_applied():
    found = read("p,q,r\n1,2,3,4\n5,6,7,8\n", "none")
    assert (found.schema.names, len(found.rows)) == (None, 2)
    assert "line 1 has 3 names, but the rows have 4 fields" in found.messages


def test_endless_noise_takes_bounded_memory_and_gets_a_hint_at_the_baud_rate():
    chunks = chain([None], repeat(b"\xf8\x80" * 50_000, 300), [b"\n1,2,3\n"])
    tracemalloc.start()
    found = read(chunks, "none", baud=9600)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.rows == [[1, 2, 3, None]]
    assert "9600 baud" in found.messages
    assert peak < 4 << 20


def test_a_damaged_byte_rejects_its_row_and_is_never_repaired():
    found = read([b"1,2,3\n4,\xa95,6\n7,8,9\n1,2,\xa9\n"], "last")
    assert found.rows == [[1, 2, "3"], BAD, [7, 8, "9"], BAD]


def test_a_reset_in_the_middle_of_plotter_lines_leaves_the_channels_alone():
    found = read([b"x:1,y:2\nx:3,\xfe\x00rst:0x1,boot:0x13\r\nx:5,y:6\n"], "none")
    assert found.rows == [[1, 2, None], BAD, [5, 6, None]]
    assert found.schema.names == ("x", "y")


def test_a_plotter_line_may_lack_a_key_and_gain_a_label():
    found = read("x:1,y:2\ny:3,pose:up\nz:1\n", "pose")
    assert found.rows == [[1, 2, None], [None, 3, "up"], BAD]


def test_a_line_split_across_reads_is_one_row():
    assert read([b"ax: 0.5, ay: -1.", b"25\r", b"\n"], "none").rows == [[0.5, -1.25, None]]


def test_an_empty_line_between_header_and_row_is_no_row():
    found = read([None, b"p,q,r\r\n\r\n1,2,3\r\n"], "none")
    assert (found.schema.names, found.rows) == (("p", "q", "r"), [[1, 2, 3, None]])


def test_data_is_read_after_silence_and_a_banner():
    banner = b"ets Jun  8 2016 00:22:57\nconfigsip: 0, SPIWP:0xee\nmode:DIO, clock div:1\nReady\n"
    assert read([None, b"", b"", banner, BODY.encode()]).rows == ROWS


def test_lines_are_not_joined_across_a_break():
    found = read([b"1,2,3\n4,5", None, b"6,7\n8,9,1\n"], "last")
    assert found.rows == [[1, 2, "3"], [8, 9, "1"]]


@pytest.mark.parametrize(("first", "rows"), [(b"2.5,1,a\n", [[2.5, 1, None]]), (b"1,a\n", [])])
def test_the_first_line_after_a_port_opens_never_keeps_its_label(first, rows):
    assert read([None, first + BODY.encode()]).rows == rows + ROWS


@pytest.mark.parametrize(
    ("name", "label", "n_features", "n_text"),
    [
        ("tables/agaricus-lepiota.data", "first", 22, 22),
        ("tables/bezdekIris.data", None, 4, 0),
        ("tables/wine.data", "first", 13, 0),
        ("tables/pendigits.tes", "last", 16, 0),
        ("captures/imu9_noheader.csv", "none", 9, 0),
    ],
)
def test_public_files_are_read_whole(data_dir, name, label, n_features, n_text):
    text = (data_dir / name).read_text()
    found = read(text, label)
    assert (len(found.rows), found.rows.count(BAD)) == (len(text.strip().splitlines()), 0)
    assert (found.schema.n_features, len(found.schema.text)) == (n_features, n_text)
    assert read(text, label, live=False) == found


DIGITS = st.text("0123456789", min_size=1, max_size=25)
NUMBERS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.builds("{}.{}".format, DIGITS, DIGITS),
    st.builds("{:.{}f}".format, st.floats(-999, 999), st.integers(0, 19)),
    st.builds("-{}e{}".format, DIGITS, st.integers(-360, 280)),
    st.sampled_from(["9007199254740993", "9007199254740993." + "0" * 900 + "1", "1.", ".5", "-0"]),
)


@given(st.lists(NUMBERS, min_size=1, max_size=20))
def test_numbers_are_rounded_exactly_as_python_rounds_them(numbers):
    rows = read("".join(f"{number},a\n" for number in numbers), "last").rows
    assert [row[0].hex() for row in rows] == [float(number).hex() for number in numbers]
