"""Opening a model file, which may hold a model or a Recognizer."""

import json
from pathlib import Path
from typing import Any

from .._files import FilePath
from ..models import model as saved
from ..models.estimator import number
from ..models.front_end import FrontEnd
from ..models.storage import read_file
from .recognizer import HEAD, MAX_RATE, Recognizer
from .window import Window

ALPHABET = Path(__file__).with_name("data") / "alphabet.art"


def build(sections: saved.Parts) -> Any:
    named = {section[0]: section[1] for section in sections if isinstance(section, tuple)}
    if HEAD not in named:
        return saved.model_of(sections)
    head = json.loads(named[HEAD])
    kind = FrontEnd._by_kind[head["front_end"]]
    front_end = kind(**kind._unsaved_params | head["params"])
    # An old model of windows must judge them as a new one does. One of gestures keeps its ways.
    behind = front_end if isinstance(front_end, Window) else None
    recognizer = Recognizer(front_end, saved.model_of(sections, front_end._network_widths, behind))
    recognizer.rate = number("rate", head["rate"] / 1000, 0, MAX_RATE) or None
    return recognizer


def from_bytes(data: bytes, name: str = "The data") -> Any:
    """The model or Recognizer that `to_bytes` described."""
    return saved.from_bytes(data, name, build)


def load(path: FilePath) -> Any:
    """Open a model file. Raises ModelFileError if it is damaged or is not a model."""
    return from_bytes(read_file(path), str(path))


def alphabet() -> Recognizer:
    """A new Recognizer of ink that knows both cases, the digits and common punctuation.

    What you teach it outweighs what it came with. Its `notes` hold the credits for its data.

    >>> alphabet().predict_one([[(0, 0), (8, 0)], [(4, 0), (4, 9)]])
    'T'
    """
    recognizer: Recognizer = load(ALPHABET)
    return recognizer
