"""What a logger, a monitor or a print statement puts around a row: a prefix, brackets, units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

UNIT = (
    r"%|(?:°|\*|deg ?)?[CF]|°|deg|(?:[kmhcu]|µ)?(?:Pa|m|g|V|A|W|Hz|s|T|bar)"
    r"|m/s\^?(?:2|²)?|rad/s|dps|lu?x|pp[mb]|dBm?|rpm|bpm"
)

_LONGEST_PREFIX = 200  # bytes
_LEVEL = rb"(?i:trace|debug|info|notice|warn|warning|error|inf|wrn|err|dbg|[diwev])"
_BRACKETED = rb"\[[^][]*\]|\([^()]*\)|<[^<>]*>"
_MILLISECONDS = rb"(?<=:\d\d),(?=\d{3})"
_NOT_IN_PREFIX = rb"""[][(<,;"{]|\t.|[A-Za-z][:=] ?[-+.\d]"""
_PREFIX_END = rb"(?:[:>]|(?:\d:[\d.]+Z?|\d{9}[\d.]*| [-|]| [AP]M|[\d>] +%s)\s)\s*$" % _LEVEL
_TAG = rb"(?<![\w.])[A-Za-z][\w.]*(?=[]:]+\s*$)"
_LIST = rb"(?:array|tensor)?[(\[<{]([^][()<>{}]*)[)\]>}]"
_ENDS = rb"(?m)^b'|(?:\\r)?\\[rn]'$|; ?$"
_HAS_BRACKETS = rb"^b'|^\{'|^[(<].*[)>]\s*$|[(\[<{][^)\]>}]*[\w.'] *[,; ] *[-+.'\w]|\d;\s*$"
_VALUE_END = rb"(?=[ \t,;|]|$)(?! *[:=])"


class Wrapping(NamedTuple):
    r"""A line that lacks it is left as it is.

    >>> *_, wrapping = wrappings(b"I (1200) imu: (1, 2)")
    >>> wrapping.removed(b"W (98765) imu: (3, 4)\nI (7) wifi: up\n")
    b'3, 4\nI (7) wifi: up\n'
    """

    prefix: bytes = b""  # a pattern
    brackets: bool = False  # with Python's quotes, and a semicolon at the end
    units: bytes = b""  # a pattern

    def removed(self, text: bytes) -> bytes:
        if self.prefix:
            text = re.sub(b"(?m)^" + self.prefix, b"", text)
        if self.brackets:
            text = re.sub(_ENDS, b"", text).replace(b"'", b'"')
            text = re.sub(rb'(?m)^(?! *\{").+', _without_brackets, text)
        if self.units:
            text = re.sub(rb"(?m)(?<=\d) ?(?:%s)%s" % (self.units, _VALUE_END), b"", text)
        return text


BARE = Wrapping()


def wrappings(line: bytes) -> Iterator[Wrapping]:
    """Those that the line may have, from the least to the most. Prose has none."""
    if not re.search(rb"[\d{(]", line):
        return
    ends = re.finditer(rb"^|[ \t]+|(?<=[>\]])(?=\S)|(?<=\D:)(?=\S)", line[:_LONGEST_PREFIX])
    for end in dict.fromkeys(found.end() for found in ends):
        prefix, rest = line[:end], line[end:]
        if rest and (not prefix or _is_prefix(prefix, rest)):
            wrapping = Wrapping(_pattern_of(prefix))
            yield wrapping
            if units := _units_in(rest):
                yield wrapping._replace(units=units)
            if re.search(_HAS_BRACKETS, rest[:_LONGEST_PREFIX]):
                yield wrapping._replace(brackets=True)


def _without_brackets(line: re.Match[bytes]) -> bytes:
    """Those that pair up, two deep. One that is left shows that the line was cut short."""
    return re.sub(_LIST, _inside, re.sub(_LIST, _inside, line[0]))


def _inside(brackets: re.Match[bytes]) -> bytes:
    """Around one value of several they may mean more, as in (3.5) for -3.5."""
    is_list = brackets[0] == brackets.string.strip() or re.search(rb"\S *[,; ] *\S", brackets[1])
    return brackets[1] if is_list and re.search(rb"\d", brackets[1]) else brackets[0]


def _is_prefix(start: bytes, rest: bytes) -> bool:
    """Whether a line's start holds no data, and ends as a stamp, a level or a tag does."""
    bare = re.sub(_MILLISECONDS, b".", re.sub(_BRACKETED, b">", start))
    if re.search(_NOT_IN_PREFIX, bare.rstrip()):
        return False
    return rest.startswith(b"{") or bool(re.search(_PREFIX_END, b" " + bare))


def _pattern_of(prefix: bytes) -> bytes:
    """Its words and numbers may change, but not a tag at its end: that would be another table."""
    tag = re.search(_TAG, prefix)
    pattern, was_word = b" *" if prefix else b"", False
    for token in re.finditer(rb"([\w.]+)|\S", prefix):
        is_tag = tag and token.span() == tag.span() and not re.fullmatch(_LEVEL, tag[0])
        is_word = bool(token[1])
        if was_word:
            pattern += b" +" if is_word else b" *"
        pattern += rb"[\w.]+" if is_word and not is_tag else re.escape(token[0])
        pattern += b"" if is_word else rb"[ \t]*"
        was_word = is_word
    return pattern + (rb"[ \t]+" if was_word else b"")


def _units_in(line: bytes) -> bytes:
    """Only after a name: a board prints such lines, and always with the same units."""
    if b":" not in line and b"=" not in line:
        return b""
    unit = rb"[^\d\s] ?[:=][ \t]*[-+]?\d[\d.]* ?(%s)%s" % (UNIT.encode(), _VALUE_END)
    return b"|".join(map(re.escape, sorted(set(re.findall(unit, line)))))
