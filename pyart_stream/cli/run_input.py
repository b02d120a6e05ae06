"""Opens the source of a run, and finds where its labels are typed."""

import os
import sys

from ..models import Learner
from ..recognize import Sound
from ..recognize.segmenter import PAUSE_SECONDS, Segmenter
from ..streams import OptionError, Source, open_source
from ..streams.ahead import for_reading_ahead
from ..streams.sources.opening import DEFAULT_BAUD
from ..streams.wav import first_format
from . import console
from .options import Options


def is_live_sound(model: Learner, source: Source, options: Options) -> tuple[bool, Source]:
    """A run that reports a silent source does not wait here to see whether it is WAV."""
    is_sound = isinstance(model.front_end, Sound)
    reports_silence = any(options[name] for name in ("changes", "settle", "publish", "metrics"))
    if source.live and model.front_end and not (is_sound or reports_silence):
        form, source = first_format(source)
        is_sound = form is not None
    return source.live and is_sound, source


def keyboard_beside(source: Source) -> int | None:
    """Where labels are typed: standard input, or the terminal if the source takes that."""
    if source.name not in ("stdin", "/dev/stdin"):
        return 0
    try:
        return os.open("CON" if sys.platform == "win32" else "/dev/tty", os.O_RDONLY)
    except OSError:
        return None


def open_input(name: str, options: Options) -> Source:
    protocol, baud, contact = options["protocol"], options["baud"], options["contact"]
    pause, pause_only = options["pause"], options["pause_only"]
    if not protocol:
        if contact is not None or pause != PAUSE_SECONDS or pause_only:
            raise OptionError("--contact, --pause and --pause-only need --pad.")
        return for_reading_ahead(open_source(name, baud=baud or DEFAULT_BAUD, report=console.say))
    from ..streams.pads import open_pad
    from ..streams.pads.writing import ink_source

    is_device = protocol == "evdev" or open_source(name).baud is not None
    events = open_pad(name, protocol, baud=baud, contact=contact, report=console.say)
    return ink_source(events, Segmenter(pause, moving_on=not pause_only), is_device)
