"""An export's folder: its files, its build systems, and several models in one program."""

import json
import re
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.bridge import export
from pyart_stream.bridge.export import export_library
from pyart_stream.bridge.folder import models_in, write_folder
from pyart_stream.cli.group import commands
from tests.support import boards
from tests.support.footprint import ROOT, STRICT, output_of
from tests.support.samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")

X, Y = blobs(200, spread=0.5)


def small(**params):
    return ps.StreamARTMAP(**{"max_categories": 9, "bits": 8} | params).fit(X, Y)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def run(model, folder, *options):
    model.save(path := folder / "m.art")
    return CliRunner().invoke(commands, ["export", str(path), "-o", str(folder / "out"), *options])


def test_a_named_export_is_two_pairs_of_sources_and_its_build_files(tmp_path):
    assert "Include walk.h" in run(small(), tmp_path, "--name", "walk").stdout
    assert files_in(out := tmp_path / "out") == {
        *("art.c", "art.h", "walk.c", "walk.h", "example/main.c"),
        *("CMakeLists.txt", "library.json", "zephyr/module.yml"),
    }
    assert json.loads((out / "library.json").read_text())["name"] == "walk"
    assert "\nname: walk\n" in (out / "zephyr/module.yml").read_text()
    assert not any("pyart_model" in (out / name).read_text().lower() for name in files_in(out))


@pytest.mark.parametrize(
    "name", ["", "2x", "a-b", "../x", "é", "x\n", "int", "time", "Art", "art_x"]
)
def test_a_name_that_would_not_build_is_refused(name, tmp_path):
    done = run(small(), tmp_path, "--name", name)
    assert done.exit_code == 1 and "name" in done.stderr and not (tmp_path / "out").exists()


def test_a_users_own_build_files_stay(tmp_path):
    export(small(), out := tmp_path / "out")
    (out / "CMakeLists.txt").write_text("mine")
    done = run(small(bits=16), tmp_path)
    assert re.findall(r"Your own (\S+) was left", done.stdout) == ["CMakeLists.txt"]
    assert (out / "CMakeLists.txt").read_text() == "mine"


def test_the_bare_library_replaces_only_the_unnamed_model(tmp_path):
    for name in ("pyart_model", "walk"):
        export(small(), tmp_path, arduino=True, name=name)
    export_library(tmp_path)
    assert {path.name for path in tmp_path.glob("src/*.c")} == {"art.c", "walk.c"}


def test_the_loose_files_of_an_earlier_export_go_unless_one_was_edited(tmp_path):
    write_folder(tmp_path, dict.fromkeys(["art.h", "art_options.h", "art_grid.c"], "\n"), {}, ())
    (tmp_path / "art_mine.c").write_text("mine")
    before = (options := tmp_path / "art_options.h").read_text()
    options.write_text(before + "#define ART_WITH_FLOATS 0\n")
    with pytest.raises(ValueError, match=r"art_options\.h has been edited"):
        export(small(), tmp_path)
    options.write_text(before)
    export(small(), tmp_path)
    assert {path.name for path in tmp_path.glob("*.c")} == {"art.c", "art_mine.c", "pyart_model.c"}


@pytest.mark.parametrize(
    ("model", "warnings"),
    [
        (lambda: ps.StreamARTMAP(max_categories=3).fit([[0]], [0]), ["too large.*: Nano Every"]),
        (lambda: small(max_categories=20), ["too large.*: Uno .512 .*Nano.*Leonardo.*Every"]),
        (
            lambda: ps.StreamARTMAP(max_categories=20, bits=8).fit(X[:2], Y[:2]),
            ["may outgrow.*: Uno .512 .*Leonardo", "too large.*: Nano Every"],
        ),
        (lambda: small(max_categories=60), ["RAM for: Uno", "not start on: .*Every"]),
    ],
)
def test_an_arduino_export_warns_of_the_boards_that_the_model_outgrows(model, warnings, tmp_path):
    done = run(model(), tmp_path, "--arduino")
    assert done.exit_code == 0 and "Cortex" not in done.output
    assert re.fullmatch("".join(f"Warning: .*{line}.*\n" for line in warnings), done.stderr)


@pytest.fixture
def two_models(programs, tmp_path):
    """Exports two that share no learner, width or front end. Gives what two_models.c must print."""
    programs("cc", "cmake", "make")
    rows = boards.waves(112).astype(np.float32)
    level = small()
    motor = ps.Recognizer(ps.Window(16, 16), ps.FuzzyARTMAP())
    motor.fit([rows[:16], rows[96:]], ["rest", "busy"])
    pairs = ", ".join(f"{{{a}f, {b}f}}" for a, b in rows[96:])
    (tmp_path / "rows.h").write_text(f"static const float rows[][2] = {{{pairs}}};\n")

    def export_to(first, second):
        export(level, tmp_path / first)
        export(motor, tmp_path / second, name="motor", frozen=True)
        answers = level.classify_one([1, 2, 3, 1]), motor.classify_one(rows[96:])
        return "".join(f"{x.label} {round(x.confidence * 65535)}\n" for x in answers)

    return export_to


def cmake(folder):
    output_of("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}")
    output_of("cmake", "--build", folder / "build")


@pytest.mark.slow
def test_cmake_builds_one_core_with_what_either_model_needs_and_no_more(two_models, tmp_path):
    expected = two_models("a", "b")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.13)
        project(both C)
        add_subdirectory(a)
        add_subdirectory(b)
        add_executable(both {ROOT}/tests/c/two_models.c)
        target_include_directories(both PRIVATE .)
        target_link_libraries(both pyart_model motor)""")
    cmake(tmp_path)
    assert output_of(tmp_path / "build/both") == expected
    needs = models_in(tmp_path / "a")["pyart_model"] | models_in(tmp_path / "b")["motor"]
    flags = (tmp_path / "build/a/CMakeFiles/pyart_model.dir/flags.make").read_text()
    assert f"-DART_NEEDS={needs}\n" in flags


@pytest.mark.slow
def test_by_hand_the_named_core_serves_both_and_the_narrow_one_says_no(two_models, tmp_path):
    expected = two_models("a", "b")
    a, b, program = tmp_path / "a", tmp_path / "b", tmp_path / "both"
    rest = [a / "pyart_model.c", b / "motor.c", ROOT / "tests/c/two_models.c", "-o", program]
    for core, printed in ((b, expected), (a, "refused\n")):
        output_of("cc", *STRICT, f"-I{tmp_path}", f"-I{a}", f"-I{b}", core / "art.c", *rest)
        assert output_of(program) == printed


@pytest.mark.slow
def test_two_models_share_a_folder_whose_example_answers(two_models, tmp_path):
    expected = two_models("both", "both")
    cmake(both := tmp_path / "both")
    rows = "".join(f"{a}, {b}\n" for a, b in boards.waves(112)[96:])
    done = subprocess.run(both / "build/example", input=rows, capture_output=True, text=True)
    assert re.fullmatch(r"busy \d+%\n", done.stdout)
    main, library = ROOT / "tests/c/two_models.c", both / "build/libmotor.a"
    everything = [main, both / "example/main.c", library]
    output_of("cc", f"-I{tmp_path}", f"-I{both}", *everything, "-o", tmp_path / "program")
    assert output_of(tmp_path / "program") == expected


STAND_INS = {
    "ESP-IDF": """
        set(ESP_PLATFORM 1)
        macro(idf_component_register)
            cmake_parse_arguments(given "" "" "SRCS;INCLUDE_DIRS;REQUIRES" ${ARGN})
            get_filename_component(COMPONENT_LIB ${CMAKE_CURRENT_SOURCE_DIR} NAME)
            add_library(${COMPONENT_LIB} STATIC ${given_SRCS})
        endmacro()""",
    "Zephyr": """
        set(ZEPHYR_CURRENT_MODULE_DIR set)
        macro(zephyr_library_named name)
            add_library(${name} STATIC "")
            set(current ${name})
        endmacro()
        function(zephyr_library_sources)
            target_sources(${current} PRIVATE ${ARGN})
        endfunction()
        function(zephyr_include_directories)
        endfunction()""",
}


@pytest.mark.slow
@pytest.mark.parametrize("system", STAND_INS)
def test_stand_ins_for_other_build_systems_get_both_models_and_one_core(
    system, two_models, tmp_path
):
    two_models("a", "b")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(both C)
        {STAND_INS[system]}
        add_subdirectory(a)
        add_subdirectory(b)""")
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=1")
    steps = json.loads((tmp_path / "out/compile_commands.json").read_text())
    compiled = sorted(step["file"].removeprefix(f"{tmp_path}/") for step in steps)
    assert compiled == ["a/art.c", "a/pyart_model.c", "b/motor.c"]
