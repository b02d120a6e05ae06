import click

from ..streams.sources.ports import list_ports
from . import console
from .tables import print_table


@click.command("ports")
def command() -> None:
    """List the serial ports that run can read.

    \b
    Example:
      pyart-stream ports
    """
    if ports := list_ports():
        print_table(ports, left=3)
    else:
        console.say("No serial port was found. Check the cable; some carry only power.")
