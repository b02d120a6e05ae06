"""The list of commands. Each is the `command` of the module with its name."""

import importlib
import sys
import warnings
from typing import Any

import click

from .. import __version__
from .. import _progress as progress
from ..streams import OptionError
from . import console

COMMANDS = (
    "run",
    "service",
    "train",
    "evaluate",
    "info",
    "rules",
    "compact",
    "merge",
    "plot",
    "forget",
    "lessons",
    "export",
    "board",
    "ports",
    "pad",
    "write",
    "demo",
)


class _Commands(click.Group):
    """Imports only the command that is asked for, and turns its failures into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        watching = progress.watcher.set(console.steps_with_progress)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: console.say(str(message))
                return super().invoke(ctx)
        except BrokenPipeError:
            return None
        except (ValueError, OSError, MemoryError) as error:
            console.say(f"Error: {console.explain(error)}")
            ctx.exit(2 if isinstance(error, OptionError) else 1)
        finally:
            progress.watcher.reset(watching)
            console.flush(sys.stdout)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def commands() -> None:
    """Classify rows of data as they arrive, and learn from those that have a label.

    \b
    Example:
      pyart-stream demo
    """
