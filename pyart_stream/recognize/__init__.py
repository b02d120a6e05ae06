"""Front ends, which turn raw samples into features, and Recognizer, which joins one to a model."""

from .front_end import FrontEnd
from .recognizer import Recognizer, from_bytes, load

__all__ = [
    "FrontEnd",
    "Recognizer",
    "from_bytes",
    "load",
]
