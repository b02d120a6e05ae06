"""Aligned text on standard output."""

import unicodedata
from collections.abc import Mapping, Sequence

import click

from ..streams.messages import printable


def print_facts(facts: Mapping[str, object]) -> None:
    print_table(list(facts.items()), left=2)


def print_table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned to the left, the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            cell + gap if index < left else gap + cell
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        click.echo("  ".join(padded).rstrip())


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
