"""Prints the answers of a run."""

import sys

from ..streams.changes import Change
from ..streams.explanations import with_explanation
from ..streams.output import change_line, csv_lines, json_lines
from ..streams.running import Run
from ..streams.sources.interrupts import Interrupted, Interrupts
from . import console


def print_answers(
    run: Run,
    interrupts: Interrupts,
    as_json: bool,
    min_confidence: float | None,
    under_status: bool,
) -> None:
    """`under_status`, only changes are shown, since a line a row would scroll the typing away."""
    lines_of = json_lines if as_json else csv_lines
    for event in run:
        kept = run.feed.kept(event.rows) if event.rows.kept or isinstance(event, Change) else {}
        if isinstance(event, Change):
            text = change_line(event, kept, as_json, None if run.source.live else run.feed.unit)
        elif under_status:
            continue
        else:
            text = lines_of(event, min_confidence, kept)
        if run.explainer:
            has_row = len(event.rows.usable) > 0
            text = with_explanation(text, run.explainer.latest if has_row else None, as_json)
        try:
            if under_status:
                console.say(text.rstrip("\n"))
            else:
                interrupts.wait(console.write, text, grace=True)
        except Interrupted:  # whoever reads the answers has stalled
            console.silence(sys.stdout)
