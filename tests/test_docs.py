"""The README and docs: their examples run, their links lead somewhere, their tables are filled."""

import doctest
import re
import shlex
from pathlib import Path

import click
import pytest

from pyart_stream.cli.group import COMMANDS, commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def command_of(name):
    return commands.get_command(click.Context(commands), name)


def check_usage(text):
    """Every pyart-stream command line in the text names a command, and options that it has."""
    lines = re.findall(
        r"(?:^ +|^\$ |^|\| )pyart-stream ([a-z]+ .*)", text.replace("\\\n", ""), re.M
    )
    for line in lines:
        name, *words = shlex.split(re.split(r" [|<>#&]", line)[0])
        assert name in COMMANDS, line
        known = {flag for option in command_of(name).params for flag in option.opts}
        used = {word.split("=")[0] for word in words if re.match("--?[a-z]", word)}
        assert used <= known | {"--help"}, line


@pages
def test_the_python_examples_give_what_they_show(page, tmp_path, monkeypatch):
    pytest.importorskip("river")
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    assert "```python" not in text, "write examples as pycon, so that they are run"
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages
def test_links_commands_and_tables_are_sound(page):
    text = page.read_text("utf-8")
    check_usage("\n".join(re.findall(r"^    .*|(?s:```.*?```)", text, re.M)))
    assert not re.findall(r"<!-- (\S+) -->\n<!-- /\1 -->", text)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_a_commands_help_are_sound(name):
    check_usage(command_of(name).help)
