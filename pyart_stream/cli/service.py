import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..recognize import load
from ..streams import InputError, OptionError, open_source
from ..streams.messages import printable, quoted
from ..streams.mqtt.address import OWN_PASSWORD, PASSWORD
from ..streams.service import installing
from ..streams.service.units import USER, Service, units
from . import console, run
from .options import Options

_MODEL = "model.art"
_SAVE_SECONDS = "300"  # spares an SD card
_PASSWORDS = (PASSWORD, OWN_PASSWORD)
_AUTHORITY = "SSL_CERT_FILE"


def _name(_: click.Context, __: click.Parameter, text: str | None) -> str:
    if text is not None and not re.fullmatch(r"[\w-]{1,64}", text, re.ASCII):
        raise click.BadParameter(f"{quoted(text)} is not up to 64 letters, digits, - and _.")
    return f"{USER}-{text}" if text else USER


@click.command("service", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="SOURCE [RUN'S OPTIONS]", nargs=-1, type=click.UNPROCESSED)
@click.option("--name", metavar="NAME", callback=_name, help="For one of several services.")
@click.option("--pipe", metavar="COMMAND", help="Send the answers to this shell command.")
@click.option("--dry-run", is_flag=True, help="Print the units, and change nothing.")
def command(words: Sequence[str], name: str, pipe: str | None, dry_run: bool) -> None:
    """Have systemd run a source, now and at every boot.

    It takes the options of `run`, and needs root. Give it again to change them.

    \b
    Examples:
      pyart-stream service /dev/ttyACM0 --page --host 0.0.0.0
      pyart-stream service /dev/ttyUSB0 --name door --model door.art --frozen
    """
    context = run.command.make_context("run", list(words), click.get_current_context().parent)
    options = context.params
    arguments = _arguments(context, words, pipe)
    uses_urls = "://" in options["source"] or bool(options["publish"])
    service = Service(
        name,
        arguments,
        pipe,
        needs_network=uses_urls or bool(pipe or options["page"] or options["metrics"]),
        groups=_existing_groups("dialout", "input", *["gpio"] * bool(pipe)),
        teacher=int(os.environ.get("SUDO_UID", 0)),
        secrets=_secrets() if uses_urls else {},
    )
    if dry_run:
        click.echo("\n".join(f"# {file}\n{text}" for file, text in units(service).items()))
        return
    installing.check_system()
    _give_model(service, options)
    installing.install(service)
    is_running, said = installing.start(service)
    for line in said:
        console.say(line)
    if not is_running:
        raise InputError(f"{name} is set up, but is not running. See: journalctl -u {name}")
    click.echo(f"{name} is running, and starts at every boot. Watch it: journalctl -fu {name}")


def _arguments(context: click.Context, words: Sequence[str], pipe: str | None) -> list[str]:
    """The words as they were typed, but for the service's defaults and its own folder."""
    options = context.params
    typed, _, order = run.command.make_parser(context).parse_args(list(words))
    given = {x.opts[0]: typed[str(x.name)] for x in order if isinstance(x, click.Option)}
    settings: dict[str, Any] = {"--changes": not pipe, "--save-every": _SAVE_SECONDS, **given}
    settings["--model"] = options["path"].name if options["path"] else _MODEL
    if options["record"]:
        settings["--record"] = options["record"].name
    arguments = [_source(options["source"])]
    for option, value in settings.items():
        values = value if isinstance(value, list) else [value]
        arguments += [option if x is True else f"{option}={x}" for x in values if x is not False]
    return arguments


def _source(name: str) -> str:
    if name == "-" or not open_source(name).live:
        raise OptionError("A service needs a SOURCE that goes on, such as a serial port or a URL.")
    return name if "://" in name else str(Path(name).absolute())


def _existing_groups(*names: str) -> list[str]:
    if sys.platform == "win32":
        return []
    import grp

    return [group.gr_name for group in grp.getgrall() if group.gr_name in names]


def _secrets() -> dict[str, bytes]:
    """What `run` would read from this environment, or from files that the service cannot see."""
    found = {}
    for variable in (*(f"{name}_FILE" for name in _PASSWORDS), _AUTHORITY):
        if path := os.environ.get(variable):
            found[variable] = Path(path).read_bytes()
    return found | {f"{x}_FILE": os.fsencode(os.environ[x]) for x in _PASSWORDS if os.getenv(x)}


def _give_model(service: Service, options: Options) -> None:
    """What the service has learned is never replaced."""
    path = options["path"] or Path(_MODEL)
    own, is_given = service.state_folder / path.name, options["path"] and path.exists()
    if installing.has_file(service, path.name):
        if is_given and path.absolute() != own:
            console.say(f"It goes on with {own}. To start from {path}, give that another name.")
    elif is_given:
        load(path)
        lessons = path.with_name(f"{path.name}.lessons")
        installing.give_files(service, filter(Path.exists, (lessons, path)))
        click.echo(printable(f"Copied {path} to {own}."))
    elif options["frozen"]:
        raise OptionError("--frozen needs a trained model. Pass --model.")
