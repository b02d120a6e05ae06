"""The messages by which Home Assistant finds a published state."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256

from ... import __version__

PREFIX = "homeassistant"
# Home Assistant shows "None", which is how a template writes null, as unknown.
_ENTITIES = {
    "sensor": {"name": "Label", "value_template": "{{ value_json.label }}"},
    "binary_sensor": {
        "name": "Alarm",
        "device_class": "problem",
        "value_template": "{{ 'ON' if value_json.cause else"
        " 'None' if value_json.label is none else 'OFF' }}",
    },
}


def digest(topic: str) -> str:
    return sha256(topic.encode()).hexdigest()[:12]


def announcements(name: str, state_topic: str, availability: str) -> Iterator[tuple[str, str]]:
    """The topic and payload for each entity of one device."""
    # An id may hold only these characters, so the digest keeps "fan 1" and "fan/1" apart.
    identifier = f"{re.sub('[^a-zA-Z0-9_-]', '_', state_topic)}_{digest(state_topic)}"
    for component, entity in _ENTITIES.items():
        unique_id = f"{identifier}_{entity['name'].lower()}"
        config = {
            **entity,
            "unique_id": unique_id,
            "state_topic": state_topic,
            "json_attributes_topic": state_topic,
            "availability_topic": availability,
            "device": {"identifiers": [identifier], "name": name, "model": "pyart-stream"},
            "origin": {"name": "pyart-stream", "sw_version": __version__},
        }
        yield f"{PREFIX}/{component}/{unique_id}/config", json.dumps(config)
