"""The direction of imports, and what the core may depend on."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORE = ROOT / "csrc"
LAYERS = [
    {"_core", "_progress"},
    {"models", "rules"},
    {"recognize", "plots", "river"},
    {"streams"},
    {"bridge"},
    {"web"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def in_art_c(pattern):
    return [path for part in ("core", "learners", "front") for path in (CORE / part).rglob(pattern)]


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


def test_the_core_includes_only_freestanding_headers():
    paths = [*CORE.glob("*.[ch]"), *in_art_c("*.[ch]")]
    source = "".join(path.read_text("utf-8") for path in paths)
    included = set(re.findall(r'#include (<.*>|".*host/.*")', source))
    assert included <= {"<stdbool.h>", "<stddef.h>", "<stdint.h>", "<limits.h>"}


def test_art_c_includes_the_whole_core():
    included = re.findall(r'#include "(.*)"', (CORE / "art.c").read_text("utf-8"))
    assert {CORE / name for name in included} == set(in_art_c("*.c"))


def test_c_files_have_names_of_their_own_since_an_export_is_one_folder():
    paths = [*CORE.glob("*.h"), *in_art_c("*.[ch]"), *CORE.glob("kernels/*")]
    paths += ROOT.glob("firmware_bridge/*.[ch]")
    assert len({path.name for path in paths}) == len(paths)
