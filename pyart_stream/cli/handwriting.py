"""Opens the pen and the reader that `pad` and `write` use."""

from collections.abc import Iterable
from pathlib import Path

from ..recognize import Ink, Recognizer, alphabet, load
from ..recognize.ink import InkFrontEnd
from ..recognize.text import TextReader
from ..streams import InputError, OptionError
from .opening import is_unused


def open_pen(path: Path | None, empty: bool = False) -> Recognizer:
    """The model in the file; if there is none, the alphabet or an empty model."""
    if path is None or is_unused(path):
        return Recognizer(Ink()) if empty else alphabet()
    model = load(path)
    if not (isinstance(model, Recognizer) and isinstance(model.front_end, InkFrontEnd)):
        raise InputError(f"{path} is not a model of handwriting. Pass another --model.")
    return model


def open_reader(
    pen: Recognizer, language: str, digits: bool, words: Iterable[str] = ()
) -> TextReader:
    code = None if digits or language.lower() == "none" else language.lower()
    try:
        return TextReader(pen, code, digits, words)
    except ImportError as error:
        raise InputError(f"{error} Or pass --language none.") from error
    except ValueError as error:
        raise OptionError(str(error)) from error


def protocol_of(source: str, protocol: str | None) -> str:
    """What a pad speaks. Only a tablet's event device need not be told."""
    if not protocol and not source.startswith("/dev/input/"):
        raise OptionError(f"Pass --pad to say what {source} speaks, such as --pad wacom4.")
    return protocol or "evdev"


def words_path(model: Path) -> Path:
    """Where the user's own words are kept, one a line."""
    return model.with_name(f"{model.name}.words")


def saved_words(model: Path) -> list[str]:
    path = words_path(model)
    try:
        return path.read_text("utf-8-sig").split() if path.exists() else []
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from error
