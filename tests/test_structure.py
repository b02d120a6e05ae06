"""The direction of imports, and what the core may depend on."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

import pyart_stream as ps
from tests.support.footprint import CORE, ROOT, output_of
from tests.support.pages import PAGES

LAYERS = [
    {"_core", "_files", "_progress", "__version__"},
    {"rules"},
    {"models"},
    {"recognize", "plots", "river"},
    {"streams"},
    {"bridge"},
    {"web"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
C_LEVEL = {"core": 1, "kernels": 1, "learners": 2, "front": 3, "host": 4}


def in_art_c(pattern):
    return [path for part in ("core", "learners", "front") for path in (CORE / part).rglob(pattern)]


def included_by(path):
    names = re.findall(r'#include "(.*)"', path.read_text("utf-8"))
    return {(path.parent / name).resolve() for name in names}


def c_level(path):
    return C_LEVEL.get(path.relative_to(CORE).parts[0], 0)


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way_and_only_the_binding_sees_c():
    wrong = []
    for path in (ROOT / "pyart_stream").rglob("*.py"):
        own = path.relative_to(ROOT).with_suffix("").parts[1]
        for name in imports_of(path):
            top, *inner = name.split(".")
            sees_c = top == "cffi" or {"_art", "_samples", "ffi", "lib"} & set(inner)
            upward = top == "pyart_stream" and inner and LEVEL[inner[0]] > LEVEL[own]
            if upward or (sees_c and own != "_core"):
                wrong.append(f"{path.relative_to(ROOT)} imports {name}")
    assert wrong == []


def test_python_files_import_each_other_with_no_circle():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "pyart_stream").rglob("*.py")
    }
    graph = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imports_of(path)}
        - {module}
        for module, path in paths.items()
    }
    graph["pyart_stream"] = set()  # it loads the rest on first use
    TopologicalSorter(graph).prepare()


def test_no_test_imports_a_benchmark():
    names = {name for path in (ROOT / "tests").rglob("*.py") for name in imports_of(path)}
    assert "pytest" in names
    assert [name for name in names if name.startswith("benchmarks")] == []


def test_the_docs_show_every_public_name():
    shown = set(re.findall(r"\w+", " ".join(PAGES.values())))
    assert set(ps.__all__) - shown == set()


def test_the_core_includes_only_freestanding_headers():
    paths = [*CORE.glob("*.[ch]"), *in_art_c("*.[ch]")]
    source = "".join(path.read_text("utf-8") for path in paths)
    included = set(re.findall(r'#include (<.*>|".*host/.*")', source))
    included.discard("<immintrin.h>")  # only on x86
    assert included <= {"<stdbool.h>", "<stddef.h>", "<stdint.h>", "<limits.h>"}


def test_art_c_includes_the_whole_core():
    assert included_by(CORE / "art.c") == set(in_art_c("*.c"))


def test_c_files_include_each_other_with_no_circle():
    graph = {path: included_by(path) for path in CORE.rglob("*.[ch]")}
    TopologicalSorter(graph).prepare()
    upward = [
        f"{path.relative_to(CORE)} includes {other.relative_to(CORE)}"
        for path, others in graph.items()
        for other in others
        if path.parent != CORE and c_level(other) > c_level(path)
    ]
    assert upward == []


@pytest.mark.slow
def test_c_files_call_each_other_with_no_circle(programs, tmp_path):
    programs("cc", "nm")
    home, needs = {}, {}
    for path in [*CORE.glob("*/**/*.c"), *ROOT.glob("firmware_bridge/*.c")]:
        output_of("cc", f"-I{CORE}", "-c", path, "-o", tmp_path / "part.o")
        symbols = [
            line.split()[-2:] for line in output_of("nm", "-g", tmp_path / "part.o").splitlines()
        ]
        home |= {name: path for kind, name in symbols if kind != "U"}
        needs[path] = [name for kind, name in symbols if kind == "U"]
    graph = {path: {home[name] for name in names if name in home} for path, names in needs.items()}
    assert any(graph.values())
    TopologicalSorter(graph).prepare()


def test_no_class_has_more_than_two_of_ours_above_it():
    bases = {}
    for path in (ROOT / "pyart_stream").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                bases[node.name] = [base.id for base in node.bases if isinstance(base, ast.Name)]

    def above(name):
        return {far for near in bases[name] if near in bases for far in (near, *above(near))}

    assert [name for name in bases if len(above(name)) > 2] == []
