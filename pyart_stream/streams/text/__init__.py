"""Text from pads and ink files, and typing it into other programs."""

from .files import file_text
from .gestures import BACKSPACE
from .keyboard import Keyboard
from .typist import pad_text

__all__ = ["BACKSPACE", "Keyboard", "file_text", "pad_text"]
