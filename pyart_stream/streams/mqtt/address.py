"""A broker and a topic, as an mqtt:// or mqtts:// URL names them."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..messages import InputError, OptionError, printable

PASSWORD = "PYART_MQTT_PASSWORD"
OWN_PASSWORD = "PYART_PUBLISH_PASSWORD"  # for a broker other than the source's
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_FORM = "mqtt://[USER@]HOST[:PORT]/TOPIC"


class Address(NamedTuple):
    """It holds no password, so it is safe to show."""

    url: str
    is_secure: bool
    user: str | None
    host: str
    port: int
    topic: str

    @property
    def levels(self) -> list[str]:
        """Of the topic, less the `$share/GROUP` of a shared subscription."""
        return self.topic.split("/")[2 * self.is_shared :]

    @property
    def is_shared(self) -> bool:
        return self.topic.startswith("$share/")

    @property
    def has_wildcard(self) -> bool:
        return "+" in self.levels or "#" in self.levels

    def device_of(self, topic: str) -> str:
        """What the wildcards stand for in a topic that matches.

        >>> parse_url("mqtt://host/$share/all/site/+/fans/#").device_of("site/north/fans/2/imu")
        'north/2/imu'
        """
        own, levels = self.levels, topic.split("/")
        named = [level for level, wanted in zip(levels, own, strict=False) if wanted == "+"]
        rest = levels[len(own) - 1 :] if own[-1] == "#" else []
        return "/".join(named + rest) or topic

    def may_hear(self, other: "Address") -> bool:
        """Whether this subscription takes in the other's topic, or any below it."""
        if (self.host, self.port) != (other.host, other.port):
            return False
        for wanted, level in zip(self.levels, other.levels, strict=False):
            if wanted not in (level, "+"):
                return wanted == "#"
        return len(self.levels) >= len(other.levels)


def parse_url(url: str) -> Address:
    """An error does not repeat the URL, in which there may be a password."""
    scheme, _, rest = url.partition("://")
    broker, _, topic = rest.partition("/")  # urlsplit would take # for a fragment
    try:
        parts = urlsplit(f"//{broker}")
        port = parts.port or _PORTS[scheme.lower()]
    except (ValueError, KeyError):
        raise OptionError(f"An MQTT URL is {_FORM}, or the same with mqtts://.") from None
    if parts.password is not None or ("@" in topic and ":" in broker and not parts.port):
        raise OptionError(
            "A password in a URL would show in logs and in the list of processes. "
            f"Put it in {PASSWORD}, or in a file that {PASSWORD}_FILE names."
        )
    if not (parts.hostname and topic and parts.netloc == broker):
        raise OptionError(f"An MQTT URL needs a host and a topic: {_FORM}.")
    user = unquote(parts.username) if parts.username else None
    address = Address(url, scheme.lower() == "mqtts", user, parts.hostname, port, unquote(topic))
    _check_topic(address)
    return address


def _check_topic(address: Address) -> None:
    levels = address.levels
    if not (levels and address.topic.isprintable()):
        raise OptionError(f"{printable(address.url)} has no topic that a broker would take.")
    if "#" in levels[:-1] or any(len(x) > 1 and ("+" in x or "#" in x) for x in levels):
        raise OptionError(
            f"In {printable(address.url)}, + must be a whole level of the topic, and # the last."
        )


def password_in(*variables: str) -> bytes | None:
    """From the first of these that is set, or else from the file that its _FILE twin names."""
    for variable in variables:
        if password := os.environ.get(variable):
            return os.fsencode(password)
        if path := os.environ.get(f"{variable}_FILE"):
            try:
                return Path(path).read_bytes().rstrip(b"\r\n")
            except OSError as error:
                reason = f"Cannot read the file that {variable}_FILE names: {error.strerror}."
                raise InputError(reason) from None
    return None
