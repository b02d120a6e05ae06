"""Lays a JSON message out as lines, one for each sample. The table's reader then reads them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...models.names import all_folded, folded
from .layout import Request
from .lines import MAX_LINE_BYTES

MAX_BATCH_BYTES = 1 << 24  # as lines, in each of which the message's other values are repeated
_LONGEST_VECTOR = 4  # a quaternion
_MOST_SHAPES = _LONGEST_SHAPE = 1 << 10

Path = tuple[str, ...]

# Numbers stay as they were written, and being bytes tells them from strings.
_DECODER = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode)
# A string, or else what sketches print and the table's reader takes: a last comma, or nan.
_SLIP = re.compile(r'("(?:[^"\\]|\\.)*"?)|,(?=\s*[]}])|(-?\b(?i:nan|none)\b)|(-?\b(?i:inf)\b)')
_SLOT, _MEMBERS = b"\0", "\0"  # where a sample's value goes, and the key for its own members


class BatchError(ValueError):
    """The message cannot be laid out."""


class Batches:
    """Tells a batch from a row that holds a vector by the model's features, if it has any yet.

    >>> Batches(Request()).lines(b'{"ax": [1, 2], "ay": [3, 4.50], "label": "a"}')
    [b'{"ax":1,"ay":3,"label":"a"}', b'{"ax":2,"ay":4.50,"label":"a"}']
    >>> Batches(Request()).lines(b'{"accel": [1, 2, 3]}')
    [b'{"accel":[1,2,3]}']
    """

    def __init__(self, request: Request) -> None:
        self.request, schema = request, request.schema
        self._names = schema.names if schema else None
        self._known = set(all_folded(self._names or request.columns))
        self._is_one_channel = bool(schema and schema.width == 1 and request.label is None)
        self._room = MAX_BATCH_BYTES  # left for this message
        self._shapes_of_rows: set[bytes] = set()  # messages, less their numbers, that are no batch

    def lines(self, payload: bytes) -> list[bytes]:
        """What is not JSON stays as it is. Raises BatchError."""
        if len(payload) > MAX_LINE_BYTES:
            raise BatchError(f"it is longer than {MAX_LINE_BYTES >> 20} MB")
        if (shape := payload.translate(None, b"0123456789.+-")) in self._shapes_of_rows:
            return [payload]
        self._room, lines = MAX_BATCH_BYTES, payload.splitlines()
        if len(lines) > 1 and (whole := self._laid_out(payload)) is not None:
            return whole
        if b"[" not in payload:
            return lines
        parts = ((line, self._laid_out(line)) for line in lines)
        rows = [row for line, own in parts for row in ([line] if own is None else own)]
        is_row = len(rows) == len(lines) == 1 and self._room == MAX_BATCH_BYTES
        if is_row and len(shape) < _LONGEST_SHAPE and len(self._shapes_of_rows) < _MOST_SHAPES:
            self._shapes_of_rows.add(shape)
        return rows

    def _laid_out(self, text: bytes) -> list[bytes] | None:
        """None if it is not one JSON array or object."""
        if not text.lstrip().startswith((b"[", b"{")):
            return None
        try:
            message = _decoded(text.decode())
            if isinstance(message, dict):
                return self._lines_of_object(message)
            return self._lines_of_array(message)
        except (json.JSONDecodeError, UnicodeError, RecursionError):
            return None

    def _lines_of_array(self, items: list[Any]) -> list[bytes]:
        if not items or isinstance(items[0], list | dict):
            return self._filled(b"%s", [_texts(items)])
        if self._is_one_channel and not any(isinstance(item, str) for item in items):
            return self._filled(b"[%s]", [_texts(items)])
        return [_text(items)]

    def _lines_of_object(self, message: dict[str, Any]) -> list[bytes]:
        series = self._series_in(dict(_values_in(message)))
        if not series:
            return [_text(message)]
        if len({len(samples) for samples in series.values()}) > 1:
            lengths = (f"{'.'.join(path)} has {len(x)}" for path, x in list(series.items())[:8])
            raise BatchError(f"its arrays differ in length: {', '.join(lengths)}")
        columns = [self._column(message, *item, len(series) == 1) for item in series.items()]
        return self._filled(_text(message).replace(b"%", b"%%").replace(_SLOT, b"%s"), columns)

    def _filled(self, template: bytes, columns: list[Sequence[bytes]]) -> list[bytes]:
        self._room -= len(template) * len(columns[0])
        if self._room < 0:
            raise BatchError(f"its rows would take over {MAX_BATCH_BYTES >> 20} MB")
        return [template % sample for sample in zip(*columns, strict=True)]

    def _series_in(self, values: dict[Path, Any]) -> dict[Path, list[Any]]:
        """The arrays that have an item for each sample."""
        arrays = {path: value for path, value in values.items() if isinstance(value, list)}
        if self._known:
            arrays = {path: x for path, x in arrays.items() if not self._is_known_vector(path, x)}
            others = {_name(path) for path in values.keys() - arrays.keys()}
            if all(name in others or name.rpartition(".")[0] in others for name in self._known):
                return {}
        lengths = {len(items) for path, items in arrays.items() if self._is_series(path, arrays)}
        return {
            path: items
            for path, items in arrays.items()
            if len(items) in lengths or _name(path) in self._known
        }

    def _is_known_vector(self, path: Path, items: list[Any]) -> bool:
        is_flat = not (items and isinstance(items[0], list))
        return is_flat and _name((*path, "1")) in self._known

    def _is_series(self, path: Path, arrays: dict[Path, list[Any]]) -> bool:
        items = arrays[path]
        if _name(path) in self._known or (items and isinstance(items[0], list | dict)):
            return True
        if self._names:
            return False
        next_axis = path[-1][:-1] + {"x": "y", "X": "Y"}.get(path[-1][-1:], _MEMBERS)
        return len(items) > _LONGEST_VECTOR or (*path[:-1], next_axis) in arrays

    def _column(
        self, message: dict[str, Any], path: Path, samples: list[Any], is_alone: bool
    ) -> Sequence[bytes]:
        """Each sample's text. A slot takes the array's place in the message.

        The samples of a lone array are whole rows, whose values go by their own names, or by the
        model's if they have none.
        """
        holder = message
        for key in path[:-1]:
            holder = holder[key]
        names = self._names or ()
        fits = all(isinstance(x, list) and len(x) == len(names) for x in samples)
        if is_alone and names and fits and _name((*path, "1")) not in self._known:
            samples = [dict(zip(names, sample, strict=True)) for sample in samples]
        if is_alone and all(isinstance(sample, dict) and sample for sample in samples):
            del holder[path[-1]]
            message[_MEMBERS] = _SLOT
            return [text[1:-1] for text in _texts(samples)]
        holder[path[-1]] = _SLOT
        return _texts(samples)


def _decoded(text: str) -> Any:
    def mended(slip: re.Match[str]) -> str:
        string, missing, infinite = slip.groups()
        return string or ("null" if missing else "Infinity" if infinite else "")

    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        return _DECODER.decode(_SLIP.sub(mended, text))


def _name(path: Path) -> str:
    return folded(".".join(path))


def _values_in(message: dict[str, Any], above: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in message.items():
        if isinstance(value, dict):
            yield from _values_in(value, (*above, key))
        else:
            yield (*above, key), value


def _texts(values: list[Any]) -> list[bytes]:
    return [value if type(value) is bytes else _text(value) for value in values]


def _text(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, list):
        return b"[%s]" % b",".join(_texts(value))
    if isinstance(value, dict):
        return b"{%s}" % b",".join([_member(*item) for item in value.items()])
    return json.dumps(value).encode()


def _member(key: str, value: Any) -> bytes:
    return _SLOT if key == _MEMBERS and value is _SLOT else b"%s:%s" % (_text(key), _text(value))
