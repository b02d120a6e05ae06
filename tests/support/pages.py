"""The README and docs, and the examples in them and in the commands' help."""

import re
from pathlib import Path

import click

from pyart_stream.cli.group import COMMANDS, commands

ROOT = Path(__file__).parents[2]
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
HELP = {
    "pyart-stream": commands.help,
    **{name: commands.get_command(click.Context(commands), name).help for name in COMMANDS},
}


def blocks(text, language=r"\w*"):
    """The language and code of each fenced block."""
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text, re.M | re.S)
    return [(name, code) for name, code in found if re.fullmatch(language, name)]


def code_block(page, language):
    """The only example in this language on a page."""
    ((_, code),) = blocks(PAGES[page], language)
    return code


def shell_examples():
    """Each block's source and steps. A step is a command, and its output if that is shown."""
    for name, text in sorted(PAGES.items()):
        for language, code in blocks(text, "sh|console"):
            code = code.replace("\\\n", "")
            if language == "console":
                yield name, re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.M)
            else:
                yield name, [(line, None) for line in code.splitlines() if line]
    for name, text in HELP.items():
        _, _, examples = text.partition("Example")
        if lines := [line.strip() for line in examples.splitlines() if "pyart-stream" in line]:
            yield f"{name} --help", [(line, None) for line in lines]
