"""Reading UNIPEN, InkML and JSON lines."""

import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyart_stream as ps
from pyart_stream.streams import InputError, Source
from pyart_stream.streams.ink import common, json_line, read_ink
from pyart_stream.streams.ink.files import entries
from tests.support import ink_data

PENS = ".PEN_DOWN\n0 0\n1 1\n2 2\n.PEN_UP\n9 9\n.PEN_UP\n.PEN_DOWN\n3 3\n4 4\n.PEN_DOWN\n5 5\n6 6\n"
UNIPEN = f'.VERSION 1.0\n.COORD X Y\n.SEGMENT CHARACTER 0:1-2:0,3 OK "a"\n{PENS}'
INKML = """<ink xmlns="http://www.w3.org/2003/InkML">
<traceFormat><channel name="X"/><channel name="Y"/></traceFormat>
<trace id="0">1 2, 3 4</trace><trace xml:id="t1">5 6,'1'1</trace>
<traceGroup><annotation type="truth">Segmentation</annotation>
<traceGroup><annotation type="truth">a</annotation><traceView traceDataRef="0"/></traceGroup>
<traceGroup><annotation type="truth">&lt;</annotation><traceView traceDataRef="#t1"/></traceGroup>
</traceGroup></ink>"""
JSON = '{"label": "a", "strokes": [[[1, 2], [3, 4.5]]], "lines": [0, 9]}\n{"strokes": []}\n'


def read(text):
    """(label, strokes) for each character, and the message for each bad one."""
    source = Source([text if isinstance(text, bytes) else text.encode()], "input")
    return [
        str(x) if isinstance(x, InputError) else (x.label, [s.tolist() for s in x.strokes])
        for x in filter(None, entries(source, print))
    ]


def across(text):
    return [[[x for x, _ in stroke] for stroke in strokes] for _, strokes in read(text)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("delineation", "xs"),
    [
        ("0", [[0, 1, 2]]),
        ("0-2", [[0, 1, 2], [3, 4]]),
        ("0,3", [[0, 1, 2], [5, 6]]),
        ("0, 3", [[0, 1, 2], [5, 6]]),
        ("0:1-2:0", [[1, 2], [3]]),
        ("0:1-0:1", [[1]]),
        ("?", [[0, 1, 2], [3, 4], [5, 6]]),
    ],
)
def test_unipen_ranges_count_pen_up_components_but_not_empty_ones(delineation, xs):
    assert across(f'.SEGMENT CHARACTER {delineation} OK "a"\n{PENS}') == [xs]


def test_unipen_columns_and_resolution_give_square_ink_with_y_downward():
    head = ".COORD T Y X\n.X_POINTS_PER_MM 10\n.Y_POINTS_PER_INCH 508\n"
    assert read(f'{head}.PEN_DOWN\n0 8 3\n.SEGMENT C 0 ? "a"\n') == [("a", [[[3, -4]]])]


@pytest.mark.parametrize(
    ("written", "label"),
    [(r'"\""', '"'), (r'"\\"', "\\"), ('"?"', "?"), ('"a b"', "a b"), ('"ß"', "ß"), ("", None)],
)
def test_unipen_labels(written, label):
    assert read(f".SEGMENT CHARACTER 0 ? {written}\n{PENS}")[0][0] == label


def test_unipen_numbers_components_afresh_in_each_set():
    text = '.START_SET\n.SEGMENT C 0 ? "a"\n.PEN_DOWN\n%d 0\n'
    assert across(text % 1 + text % 2) == [[[1]], [[2]]]


def test_unipen_takes_one_level_of_a_hierarchy():
    text = f'.HIERARCHY WORD SIGN\n.SEGMENT WORD 0-3 ? "ab"\n.SEGMENT SIGN 0 ? "a"\n{PENS}'
    assert [label for label, _ in read(text)] == ["a"]


@pytest.mark.parametrize(
    ("segment", "cause"),
    [
        ('0-999999999 ? "a"', "names component 999999999"),
        ('3-0 ? "a"', "range is not of the form"),
        ('1 ? "a"', "no ink"),
        ('0 ? "a', "no closing quote"),
        ("0 ? a", "not in double quotes"),
        ('4 ? "a"\n.PEN_DOWN\n1 x', "not a number"),
        ('4 ? "a"\n.PEN_DOWN\n1 2-3', "not a number"),
        ('4 ? "a"\n.PEN_DOWN\n1 1e999', "not a finite number"),
        ('4 ? "a"\n.PEN_DOWN\n1\n2 3\n4', "columns of its .COORD"),
        ('4 ? "a"\n.PEN_DOWN\n1 2 3\n4 5 6', "columns of its .COORD"),
        (",".join("0" * 5000) + ' ? "a"', "more than 100 strokes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_unipen_segment_is_named_and_the_next_is_read(segment, cause):
    bad, good = read(f'{PENS}.SEGMENT C {segment}\n.SEGMENT C 0 ? "b"\n')
    assert cause in bad and "input, segment 'C " in bad
    assert good[0] == "b"


def test_an_endless_unipen_segment_is_refused_before_it_is_taken_apart():
    with pytest.raises(InputError, match="SEGMENT is longer than 64 KB"):
        read(f'{PENS}.SEGMENT C {"0, " * 30_000}0 ? "a"')


def test_includes_nest_and_are_found_in_a_release(tmp_path):
    files = {
        "data/1b/w/a.dat": '.INCLUDE w/data/a.dat\n.SEGMENT CHARACTER 0 ? "A"\n',
        "include/w/data/a.dat": ".INCLUDE ../w.doc\n.PEN_DOWN\n1 2\n",
        "include/w/w.doc": ".COORD Y X\n",
    }
    write(tmp_path, files)
    for path in (tmp_path / "data/1b/w/a.dat", tmp_path / "data/1b", tmp_path):
        assert [x.strokes[0].tolist() for x in read_ink(path, pytest.fail)] == [[[2, -1]]]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.dat", "leads back to itself"),
        ("loop.dat", "leads back to itself"),
        ("../other.dat", "outside the data set"),
        ("{outside}", "outside the data set"),
        ("link.dat", "outside the data set"),
        ("wide0", "past the limit"),
        ("x" * 5000, "cannot be read"),
    ],
    ids=lambda value: value[:20],
)
def test_includes_cannot_loop_multiply_or_leave_the_data_set(tmp_path, name, cause):
    outside = tmp_path / "other.dat"
    files = {f"set/wide{n}": f".INCLUDE wide{n + 1}\n" * 9 for n in range(9)}
    files |= {"set/wide9": "", "set/loop.dat": ".INCLUDE a.dat\n", "other.dat": UNIPEN}
    write(tmp_path, files | {"set/a.dat": f".INCLUDE {name.format(outside=outside)}\n{UNIPEN}"})
    (tmp_path / "set/link.dat").symlink_to(outside)
    with pytest.raises(InputError, match=cause):
        list(read_ink(tmp_path / "set/a.dat"))


def test_an_include_that_is_no_file_is_reported_and_never_opened(tmp_path):
    write(tmp_path, {"a.dat": f".INCLUDE absent\n.INCLUDE pipe\n{UNIPEN}"})
    os.mkfifo(tmp_path / "pipe")
    notes = []
    assert len(list(read_ink(tmp_path / "a.dat", notes.append))) == 1
    assert len(notes) == 2 and "'absent', which was not found" in notes[0]


def test_ink_that_went_missing_with_an_include_lends_its_labels_to_no_other(tmp_path):
    segments = '.SEGMENT C 0 ? "lost"\n.SEGMENT C 1 ? "kept"\n'
    write(tmp_path, {"a.dat": f".INCLUDE absent\n.PEN_DOWN\n1 2\n{segments}"})
    with pytest.raises(InputError, match="'absent', which was not found, and its segments need"):
        next(read_ink(tmp_path / "a.dat"))


@pytest.mark.parametrize("text", [UNIPEN, INKML])
@pytest.mark.parametrize(("limit", "cause"), [("MAX_FILE_BYTES", "larger"), ("MAX_MARKUP", "tags")])
def test_a_file_past_a_limit_is_refused(monkeypatch, text, limit, cause):
    monkeypatch.setattr(common, limit, 5)
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("frame", "stroke", "point"),
    [
        ('.SEGMENT C ? ? "a"\n%s', ".PEN_DOWN\n%s", "1 2\n"),
        ("<ink>%s</ink>", "<trace>%s</trace>", "1 2,"),
        ('{"strokes": [%s[]]}', "[%s[]],", "[1,2],"),
    ],
    ids=["UNIPEN", "InkML", "JSON"],
)
def test_a_character_may_reach_its_limits_and_no_more(frame, stroke, point):
    def character(strokes, points):
        text = frame % (stroke % (point * points) * strokes)
        return next(filter(None, entries(Source([text.replace(",[]", "").encode()]), print)))

    assert (len(character(100, 1).strokes), len(character(1, 65_535).strokes[0])) == (100, 65_535)
    for size in (101, 1), (1, 65_536), (2, 32_768):
        assert "more than 100 strokes or 65,535 points" in str(character(*size))


def test_inkml_gives_the_innermost_labelled_groups():
    assert read(INKML) == [("a", [[[1, 2], [3, 4]]]), ("<", [[[5, 6], [6, 7]]])]


@pytest.mark.parametrize(
    ("trace", "points"),
    [
        (
            """100 200,'5'-2,"1"0,0-1,!50!60""",
            [[100, 200], [105, 198], [111, 196], [117, 193], [50, 60]],
        ),
        ("1 2,'1 '2,* *", [[1, 2], [2, 4], [3, 6]]),
        ("#A -#10 T, 1.5e1 .5 ?,", [[10, -16], [15, 0.5]]),
    ],
)
def test_inkml_values(trace, points):
    text = f'<ink><annotation type="truth">x</annotation><trace>{trace}</trace></ink>'
    assert read(text) == [("x", [points])]


def test_inkml_contexts_set_the_order_and_orientation_of_channels():
    text = """<i:ink xmlns:i="http://www.w3.org/2003/InkML"><i:definitions><i:context xml:id="c">
    <i:inkSource><i:traceFormat><i:channel name="T"/><i:channel name="Y" orientation="-ve"/>
    <i:channel name="X"/></i:traceFormat></i:inkSource></i:context></i:definitions>
    <i:trace>1 2</i:trace><i:trace contextRef="#c">0 3 4</i:trace>
    <i:trace type="penUp">7 7</i:trace><i:context contextRef="#c"/>
    <i:trace>0 5 6</i:trace></i:ink>"""
    assert read(text) == [(None, [[[1, 2]], [[4, -3]], [[6, -5]]])]


def test_inkml_resolutions_give_square_ink():
    resolution = '<channelProperty channel="%s" name="resolution" value="%s" units="1/cm"/>'
    text = f"""<ink><context><inkSource><traceFormat><channel name="X"/><channel name="Y"/>
    </traceFormat><channelProperties>{resolution % ("X", 100)}{resolution % ("Y", 200)}
    </channelProperties></inkSource></context><trace>10 20</trace></ink>"""
    assert read(text) == [(None, [[[10, 10]]])]


@pytest.mark.parametrize(
    ("view", "result"),
    [
        ('traceDataRef="t" from="2" to="3"', (None, [[[2, 2], [3, 3]]])),
        ('traceDataRef="g"', "in a loop"),
        ('traceDataRef="absent"', "'absent', which is not in the file"),
        ('traceDataRef="t" from="1:2"', "single numbers"),
    ],
)
def test_inkml_views(view, result):
    group = f'<traceGroup id="g"><traceView {view}/></traceGroup>'
    (found,) = read(f'<ink><trace id="t">1 1,2 2,3 3,4 4</trace>{group}</ink>')
    assert result in found if isinstance(result, str) else found == result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entities"),
        ('<!DOCTYPE ink [<!ENTITY a SYSTEM "a.txt">]><ink><trace>&a;</trace></ink>', "entities"),
        ('<!DOCTYPE ink SYSTEM "a.dtd"><ink><trace>&a;</trace></ink>', "entities"),
        ("<ink>" + "<traceGroup>" * 5000 + "</traceGroup>" * 5000 + "</ink>", "nest more than"),
        ('<ink><canvasTransform><mapping type="affine"/></canvasTransform></ink>', "Transform"),
        ("<ink><trace>1 2</ink>", "line 1"),
        ('<?xml version="1.0"?><svg/>', "not InkML"),
        ('<ink><context id="c" contextRef="#c"/></ink>', "in a loop"),
    ],
    ids=lambda value: value[:20],
)
def test_inkml_that_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(
    st.lists(st.lists(st.tuples(*[st.floats(-1e300, 1e300)] * 2), min_size=1), max_size=3),
    st.none() | st.integers() | st.text(min_size=1),
)
def test_json_lines_come_back_as_written(strokes, label):
    line = json_line(ps.Character([np.array(stroke) for stroke in strokes], label, (0.5, 2)))
    assert read(line) == [(label, [list(map(list, stroke)) for stroke in strokes])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"strokes": [[[1, 2]]', "not one whole JSON object"),
        ("[" * 100_000, "not one whole JSON object"),
        ('{"label": "a"}', 'no list of "strokes"'),
        ('{"strokes": [[1, 2]]}', "not a list of finite"),
        ('{"strokes": [[[1, NaN]]]}', "not a list of finite"),
        ('{"strokes": [[["1", true]]]}', "not a list of finite"),
        ('{"strokes": [], "label": [1]}', "neither text nor"),
        ('{"strokes": [], "lines": [5, 1]}', "(top, baseline)"),
        ('{"strokes": [%s]}' % ("[[1, 2]]," * 200_000), "longer than 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_json_line_is_named_and_the_next_is_read(line, cause):
    found = read(f"{JSON}{line}\n{JSON}")
    assert found[2].startswith("input, line 3: ") and cause in found[2]
    assert found[3:] == found[:2]


@pytest.mark.parametrize("text", [UNIPEN, INKML, JSON])
@pytest.mark.parametrize("ending", ["\r\n", "\r", " \n\n"])
def test_line_ends_blank_lines_and_a_byte_order_mark_change_nothing(text, ending):
    assert read("\ufeff" + f"\n{text}".replace("\n", ending)) == read(text)


def sevens_start_at_the_top(characters):
    sevens = [np.concatenate(x.strokes)[:, 1] for x in characters if x.label == "7"]
    return np.mean([y[0] - y.min() < y.max() - y[0] for y in sevens]) > 0.9


@pytest.mark.parametrize(
    ("name", "count", "classes"),
    [("pendigits-orig.tes", 3498, 10), ("uji1", 1364, 62), ("unipen-demo.dat", 121, 121)],
)
def test_real_unipen_files_are_read_whole_and_upright(data_dir, name, count, classes):
    characters = list(read_ink(data_dir / "ink" / name))
    assert (len(characters), len({x.label for x in characters})) == (count, classes)
    assert "demo" in name or sevens_start_at_the_top(characters)


def test_real_inkml_dialects_give_every_annotated_symbol(data_dir):
    for path in (data_dir / "ink" / "crohme").iterdir():
        characters, text = list(read_ink(path, pytest.fail)), path.read_text("utf-8")
        assert len(characters) == max(text.count("<traceGroup") - 1, 1)
        assert sum(len(x.strokes) for x in characters) == text.count("<traceView")


@pytest.mark.slow
def test_the_unipen_release_gives_every_capital(data_dir):
    with ink_data.unipen_release() as release:
        counts = Counter(x.label for x in read_ink(release / "data" / "1b", pytest.fail))
    assert (counts.total(), len(counts)) == (28069, 26)


def test_inkml_may_return_to_the_default_context():
    swapped = '<traceFormat><channel name="Y"/><channel name="X"/></traceFormat><trace>1 2</trace>'
    for default in (
        '<trace contextRef="#DefaultContext">1 2</trace>',
        '<context traceFormatRef="#DefaultTraceFormat"/><trace>1 2</trace>',
    ):
        assert read(f"<ink>{swapped}{default}</ink>") == [(None, [[[2, 1]], [[1, 2]]])]


def test_an_inkml_trace_that_continues_another_is_the_same_stroke():
    text = (
        '<ink><trace xml:id="a" continuation="begin">0 0</trace><trace>9 9</trace>'
        '<trace continuation="middle" priorRef="#a">1 0</trace>'
        '<trace continuation="end">2 0</trace></ink>'
    )
    assert read(text) == [(None, [[[0, 0], [1, 0], [2, 0]], [[9, 9]]])]


def test_quick_draw_gives_each_stroke_as_a_list_of_x_and_a_list_of_y(data_dir):
    drawings = list(read_ink(data_dir / "cases/quickdraw.ndjson"))
    assert [drawing.label for drawing in drawings] == ["ell", "tee"] * 2
    assert drawings[1].strokes[0].tolist() == [[0, 0], [40, 0], [80, 0]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"strokes": [[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]]}', "lists of x and of y"),
        ('{"strokes": [[[0, 1, 2], [5, 6, 7]], [[0, 1], [2, 3]]]}', "lists of x and of y"),
        ('{"drawing": [[[0, 1, 2], [5, 6]]]}', "of one length"),
        ('{"drawing": [[[0, 1], [2, 3], [4, 5], [6, 7]]]}', "of one length"),
    ],
)
def test_ink_in_the_other_shape_is_named_and_not_half_read(line, cause):
    (problem,) = read(line)
    assert cause in str(problem)
