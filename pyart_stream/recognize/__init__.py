"""Front ends, which turn raw samples into features, and Recognizer, which joins one to a model."""

from .character import Character
from .front_end import FrontEnd
from .ink import Ink, Strokes
from .recognizer import Recognizer, from_bytes, load
from .segmenter import Segmenter

__all__ = [
    "Character",
    "FrontEnd",
    "Ink",
    "Recognizer",
    "Segmenter",
    "Strokes",
    "from_bytes",
    "load",
]
