"""Types into the focused program of an X display, with xdotool.

That presses keys through the XTEST extension. Programs cannot tell those from real ones, where
many ignore the events that libraries such as pynput send.
"""

import os
import re
import subprocess

from ..messages import InputError, printable
from .gestures import BACKSPACE, NEW_LINE

_KEYS = {BACKSPACE: "BackSpace", NEW_LINE: "Return"}


class Keyboard:
    """Raises InputError if there is nothing to type on."""

    def __init__(self) -> None:
        _xdotool("getmouselocation")

    def type(self, text: str) -> None:
        r"""Press a key for "\b" and "\n". Any other control character is spelled out.

        Ctrl, Alt and the like are let go meanwhile, so that no letter becomes a command.
        """
        for part in filter(None, re.split(f"([{''.join(_KEYS)}])", text)):
            if part in _KEYS:
                _xdotool("key", "--clearmodifiers", _KEYS[part])
            else:
                _xdotool("type", "--clearmodifiers", "--file", "-", text=printable(part))


def _xdotool(*arguments: str, text: str = "") -> None:
    try:
        done = subprocess.run(
            ["xdotool", *arguments],
            input=text.encode(),
            capture_output=True,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            start_new_session=True,  # Ctrl-C must not stop it with a key held down
        )
    except FileNotFoundError:
        raise InputError(
            "Typing needs an X display and xdotool. On Debian: apt install xdotool"
        ) from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0]
        raise InputError(f"Cannot type. Is DISPLAY set to an X display? xdotool says: {cause}")
