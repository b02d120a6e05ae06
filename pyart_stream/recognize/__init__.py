"""Front ends, which turn raw samples into features, and Recognizer, which joins one to a model."""

from typing import TYPE_CHECKING, Any

from .character import Character
from .gesture import Gesture
from .ink import Ink, Strokes
from .loading import alphabet, from_bytes, load
from .merging import merge
from .recognizer import Recognizer
from .segmenter import Segmenter
from .sensor_stream import Event, SensorStream
from .sound import Sound
from .window import Window

__all__ = [
    "Character",
    "Event",
    "Gesture",
    "Ink",
    "Recognizer",
    "Segmenter",
    "SensorStream",
    "Sound",
    "Strokes",
    "TextReader",
    "Window",
    "alphabet",
    "from_bytes",
    "load",
    "merge",
]

if TYPE_CHECKING:
    from .text import TextReader
else:
    # Only two commands read text, and the rest start sooner without it.
    def __getattr__(name: str) -> Any:
        if name != "TextReader":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .text import TextReader

        return TextReader
