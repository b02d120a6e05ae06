"""Front ends, which turn raw samples into features, and Recognizer, which joins one to a model."""

from .character import Character
from .gesture import Gesture
from .ink import Ink, Strokes
from .loading import from_bytes, load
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
    "Window",
    "from_bytes",
    "load",
    "merge",
]
