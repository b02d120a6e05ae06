from pathlib import Path
from typing import Any

import click

from ..streams import InputError, Source
from ..streams.decoding import MostlyBadError
from ..streams.learning import Feed
from ..streams.messages import printable
from ..streams.saving import Saver
from ..streams.score import Tally
from ..streams.sources.interrupts import Interrupts
from . import console
from .ink_input import for_input
from .opening import open_feed, open_files, open_model
from .options import MODEL_FILE, label_from_option, learning_options
from .summary import pass_summary


@click.command("train")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--model", "path", type=MODEL_FILE, required=True, help="Save here, adding to what it holds."
)
@learning_options
@label_from_option
def command(files: tuple[str, ...], path: Path, **options: Any) -> None:
    """Learn from files, and print only a summary.

    \b
    Examples:
      pyart-stream train monday.csv tuesday.csv --label activity --model walk.art
      pyart-stream train apple.csv banana.csv --label-from name --model fruit.art
      pyart-stream train words/ --label-from folder --sound --model words.art
    """
    sources = open_files(files, options)
    with open_model(path, True, options) as model:
        model, sources[0] = for_input(model, sources[0], options)
        feed, tally = open_feed(model, options, prompt=False), Tally()
        if model.one_pass:
            _learn_in_one_pass(feed, sources, tally, path)
        else:
            _learn_afresh(feed, sources, tally, path)
    for line in pass_summary(tally, feed, path if tally.learned else None):
        click.echo(printable(line), err=not tally.learned)
    if not tally.learned:
        raise SystemExit(1)


def _learn_in_one_pass(feed: Feed, sources: list[Source], tally: Tally, path: Path) -> None:
    saver = Saver(feed.model, path, report=console.say)
    try:
        with Interrupts() as interrupts, saver:
            for source in sources:
                _learn_from(interrupts.ending(source), feed, tally, saver)
                if interrupts.received:
                    raise InputError(f"Interrupted in {source.name}.")
    except ValueError:
        if saver.has_saved and not saver.path:
            console.say(f"{path} was saved along the way, and has some of these rows.")
        elif saver.has_saved:
            console.say(f"Saved {path}, with the {tally.learned:,} rows learned before the error.")
        raise


def _learn_from(source: Source, feed: Feed, tally: Tally, saver: Saver) -> None:
    """Nothing is saved while most of the rows are bad."""
    try:
        for block in feed.answer(feed.read(source)):
            tally.add(block)
            sensing = feed.sensing
            n_rows, n_bad = (sensing.n_rows, sensing.n_bad) if sensing else (tally.rows, tally.bad)
            if 2 * n_bad <= n_rows:
                saver.save_if_due()
    except MostlyBadError:
        saver.path = None
        raise


def _learn_afresh(feed: Feed, sources: list[Source], tally: Tally, path: Path) -> None:
    from ..bridge.transfer import back_up  # pyserial is slow to import

    model = feed.model
    old = model.to_bytes() if model.columns_ is not None else None
    tally.count(*feed.fit(feed.read(*sources)))
    if old and old != model.to_bytes():
        console.say(
            f"The {model.algorithm} learner starts afresh, from these files alone. "
            f"The old model is kept as {back_up(old, path, 'backup')}."
        )
    model.save(path)
