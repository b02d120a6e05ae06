"""The README and docs: their Python runs, their links lead somewhere, their tables are filled."""

import doctest
import json
import re

import pytest

from tests.conftest import ONLY_FOR_SLOW_TESTS
from tests.support.pages import HELP, PAGES, ROOT, blocks, shell_examples

pages = pytest.mark.parametrize("name", sorted(PAGES))

RUN_ON_ANY_PAGE = {"pycon", "sh", "console", "json", "text"}
RUN_BY_A_TEST_OF_THEIR_OWN = {
    "boards.md": ["c", "cpp"],  # test_examples.py, test_boards_emulated.py
    "c-api.md": ["c", "cmake"],  # test_c_api.py
    "front-ends.md": ["c"],  # test_examples.py
}


def heavy_imports(name):
    return set(re.findall(r">>> (?:from|import) (\w+)", PAGES[name])) & set(ONLY_FOR_SLOW_TESTS)


@pytest.mark.parametrize(
    "name",
    [pytest.param(x, marks=[pytest.mark.slow] if heavy_imports(x) else []) for x in sorted(PAGES)],
)
def test_the_python_examples_give_what_they_show(name, tmp_path, monkeypatch):
    for library in heavy_imports(name):
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(PAGES[name], {}, name, name, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages
def test_no_example_is_left_unchecked(name):
    others = [language for language, _ in blocks(PAGES[name]) if language not in RUN_ON_ANY_PAGE]
    assert others == RUN_BY_A_TEST_OF_THEIR_OWN.get(name, [])
    assert not re.findall(r"^    (?:pyart-stream|python|make) .*", PAGES[name], re.M), "fence it"
    for _, code in blocks(PAGES[name], "json"):
        assert all(map(json.loads, code.splitlines()))


@pages
def test_links_lead_somewhere_and_tables_are_filled(name):
    page = ROOT / ("." if name == "README.md" else "docs") / name
    assert not re.findall(r"<!-- (\S+) -->\n<!-- /\1 -->", PAGES[name])
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name]):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    assert {name for name in PAGES if f"docs/{name}" not in PAGES["README.md"]} == {"README.md"}


def test_every_help_has_an_example():
    assert {f"{name} --help" for name in HELP} <= {source for source, _ in shell_examples()}
