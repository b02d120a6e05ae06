"""What a user may type into a page."""

from ..models.names import normalized
from ..streams.messages import InputError, printable

MAX_LABEL = 40


def checked_label(text: str) -> str:
    text = normalized(text)
    if not 0 < len(text) <= MAX_LABEL or printable(text) != text or text.isspace():
        raise InputError(
            f"A label has 1 to {MAX_LABEL} characters that can be printed, "
            f"and this has {len(text):,}. Nothing was learned."
        )
    return text
