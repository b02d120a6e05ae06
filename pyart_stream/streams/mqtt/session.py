"""A subscription that the broker keeps, with its messages, while the connection is made again."""

import secrets
from typing import Any

from ..messages import Report
from .address import Address
from .intake import Inbox, Intake, Packets
from .link import Client, Link, PacketTypes, Properties

SESSION_SECONDS = 3600  # for which a broker keeps the messages of a run that was cut off or killed
_MOST_IN_FLIGHT = 65535  # Mosquitto's own 20 would let through only 2,000 messages a second


class Session(Link):
    """MQTT 3.1.1 has no session that ends by itself, so a broker without MQTT 5 keeps none.

    Nor has a worker of a shared subscription one: its messages should go to the others.
    """

    def __init__(self, address: Address, password: bytes | None, report: Report) -> None:
        super().__init__(address, password, report, client_id=f"pyart{secrets.token_hex(9)}")
        self.inbox = Inbox()
        self._is_resumed = False
        self._intake: Intake | None = None

    @property
    def has_gap(self) -> bool:
        """Whether messages may have been sent before this connection that will never come."""
        return self.inbox.has_unassured or not self._is_resumed

    def open(self, subscription: str) -> None:
        super().open(subscription)
        assert self._client
        wire: Any = self._client.socket()
        packets = Packets(self.inbox, self._is_modern)
        self._intake = Intake(wire, packets, self._client.keepalive)

    def _connect_options(self) -> dict[str, Any]:
        if not self._is_modern:
            return {}
        properties = _lasting(PacketTypes.CONNECT, 0 if self.address.is_shared else SESSION_SECONDS)
        properties.ReceiveMaximum = _MOST_IN_FLIGHT
        return {"clean_start": False, "properties": properties}

    def _subscribe(self, client: Client, subscription: str, has_session: bool) -> None:
        self._is_resumed = has_session
        client.subscribe(subscription, qos=int(self._is_modern))

    def _see_message(self, message: Any) -> None:
        packet_id = message.mid.to_bytes(2, "big") if message.qos else b""
        content = message.topic.encode(), message.payload
        self.inbox.take(content, packet_id, message.retain, message.dup)

    def _is_alive_after(self, client: Client, seconds: float) -> bool:
        assert self._intake
        try:
            self._intake.poll(seconds)
        except OSError:
            return False
        return True

    def _say_back(self) -> None:
        lost = " Messages sent meanwhile may have been missed."
        self._report(f"{self.address.url} is back.{lost * self.has_gap}")

    def _disconnect(self, client: Client) -> None:
        client.disconnect(properties=_lasting(PacketTypes.DISCONNECT, 0))


def _lasting(packet: int, seconds: int) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    properties.SessionExpiryInterval = seconds
    return properties
