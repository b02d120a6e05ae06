"""The connection to a broker, which is made again whenever it is lost."""

import ssl
import time
from typing import Any

from ..messages import InputError, OptionError, Report, printable
from .address import PASSWORD, Address
from .intake import Message

try:
    from paho.mqtt.client import Client as Client
    from paho.mqtt.client import MQTTMessageInfo
    from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
    from paho.mqtt.packettypes import PacketTypes as PacketTypes
    from paho.mqtt.properties import Properties as Properties
except ImportError:
    raise OptionError(
        "MQTT needs paho-mqtt. Install it with pip install 'pyart-stream[mqtt]'."
    ) from None

KEEP_ALIVE_SECONDS = 15  # a broker gives up on a client after one and a half times this
RETRY_SECONDS = 1.0
_ANSWER_SECONDS = 5.0
IN_FLIGHT = 20  # messages that are sent at once, unless the broker takes fewer
_BURST = 1000  # messages in one poll
_WRONG_LOGIN = ("Not authorized", "Bad user name or password")


class UnreachableError(InputError):
    """Unlike a refusal, it may pass by itself."""


class Link:
    """Use it from one thread at a time. Each connection is a clean session, with a new client,
    since paho would send what an old one left over after newer messages.

    The messages that the broker had stored gather in `retained`, and the topics to which it would
    not take one in `forbidden`. Only MQTT 5 tells of those.
    """

    def __init__(
        self,
        address: Address,
        password: bytes | None,
        report: Report,
        will: tuple[str, str] | None = None,
        client_id: str = "",
    ) -> None:
        self.address = address
        self.retained: list[Message] = []
        self.forbidden: set[str] = set()
        self.has_refused_topic = False
        self._is_modern, self._in_flight = True, IN_FLIGHT  # until the broker says otherwise
        self._topics: dict[int, str] = {}  # of the messages under way, by their ids
        self._password, self._report = password, report
        self._will, self._client_id = will, client_id
        self._client: Client | None = None
        self._last_failure, self._heard = "", 0

    @property
    def is_up(self) -> bool:
        return self._client is not None

    def open(self, subscription: str) -> None:
        """Returns when the broker has answered the subscription. Raises InputError."""
        while not self._client:
            self._try_to_open(subscription)

    def _try_to_open(self, subscription: str) -> None:
        """If the broker wants other terms, they are noted for the next try."""
        client, answers = self._new_client(), []
        client.on_connect = lambda _, __, *answer: answers.append(answer)
        client.on_subscribe = lambda _, __, ___, reasons, ____: answers.extend(reasons)
        try:
            host, port = self.address.host, self.address.port
            client.connect(host, port, KEEP_ALIVE_SECONDS, **self._connect_options())
            flags, verdict, terms = self._next_answer(client, answers)
            if verdict == "Unsupported protocol version" and self._is_modern:
                self._is_modern = False
            elif verdict.is_failure:
                raise InputError(f"{self._cannot}: {self._explain_refusal(str(verdict))}")
            elif self._will and getattr(terms, "ReceiveMaximum", IN_FLIGHT) < self._in_flight:
                self._in_flight = terms.ReceiveMaximum
                client.disconnect()
            else:
                self._subscribe(client, subscription, flags.session_present)
                self.has_refused_topic = self._next_answer(client, answers).is_failure
                self._client = client
        except ssl.SSLCertVerificationError as error:
            raise InputError(
                f"{self._cannot}: its certificate is not trusted ({error.verify_message}). "
                "For an authority of your own, set SSL_CERT_FILE to its certificate."
            ) from None
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UnreachableError(f"{self._cannot}: {reason}.") from None
        finally:
            if not self._client:
                _drop(client)

    def reopen(self, subscription: str) -> bool:
        """Tries once. A refusal is reported, but not again and again."""
        try:
            self.open(subscription)
        except InputError as error:
            if not isinstance(error, UnreachableError) and str(error) != self._last_failure:
                self._report(str(error))
            self._last_failure = str(error)
            return False
        self._last_failure = ""
        self._say_back()
        return True

    def poll(self, seconds: float) -> None:
        """Send and receive, waiting at most so long for something to come."""
        if self._client and not self._is_alive_after(self._client, seconds):
            _drop(self._client)
            self._client = None
            self._report(f"{self.address.url} is gone. Waiting for it to come back.")

    def publish(self, topic: str, payload: str) -> MQTTMessageInfo:
        """Retained, and to be acknowledged."""
        assert self._client
        receipt = self._client.publish(topic, payload, qos=1, retain=True)
        self._topics[receipt.mid] = topic
        return receipt

    def _see_answer(self, message_id: int, reason: Any) -> None:
        if (topic := self._topics.pop(message_id, None)) and reason.is_failure:
            if not self.forbidden:
                self._report(f"The broker refuses messages to {printable(topic)}: {reason}.")
            self.forbidden.add(topic)

    def close(self, in_order: bool = True) -> None:
        """Unless it is `in_order`, the broker sends the will."""
        client, self._client = self._client, None
        if client and in_order:
            self._disconnect(client)
        if client:
            _drop(client)

    # ---- What a session does otherwise ----

    def _connect_options(self) -> dict[str, Any]:
        return {}

    def _subscribe(self, client: Client, subscription: str, has_session: bool) -> None:
        client.subscribe(subscription)

    def _see_message(self, message: Any) -> None:
        self._heard += 1
        if message.retain:
            self.retained.append((message.topic.encode(), message.payload))

    def _is_alive_after(self, client: Client, seconds: float) -> bool:
        """paho reads as little as one message in a loop."""
        for count in range(_BURST):
            heard = self._heard
            if client.loop(0 if count else seconds):
                return False
            if self._heard == heard:
                break
        return True

    def _say_back(self) -> None:
        self._report(f"{self.address.url} is back.")

    def _disconnect(self, client: Client) -> None:
        client.disconnect()

    # ---- Connecting ----

    def _new_client(self) -> Client:
        client = Client(
            CallbackAPIVersion.VERSION2,
            self._client_id,
            protocol=MQTTProtocolVersion.MQTTv5
            if self._is_modern
            else MQTTProtocolVersion.MQTTv311,
            reconnect_on_failure=False,
        )
        client.max_inflight_messages = self._in_flight
        client.on_publish = lambda _, __, message_id, reason, ___: self._see_answer(
            message_id, reason
        )
        client.on_message = lambda _, __, message: self._see_message(message)
        if self.address.is_secure:
            client.tls_set_context(ssl.create_default_context())
        if self.address.user:
            password: Any = self._password  # paho takes bytes too
            client.username_pw_set(self.address.user, password)
        if self._will:
            client.will_set(*self._will, qos=1, retain=True)
        return client

    def _next_answer(self, client: Client, answers: list[Any]) -> Any:
        deadline = time.monotonic() + _ANSWER_SECONDS
        while not answers:
            has_failed = client.loop(_ANSWER_SECONDS) or time.monotonic() > deadline
            if has_failed and not answers:
                hint = "" if self.address.is_secure else ", or it needs mqtts://"
                raise ConnectionError(f"no MQTT broker answers there{hint}")
        return answers.pop(0)

    @property
    def _cannot(self) -> str:
        return f"Cannot connect to {self.address.url}"

    def _explain_refusal(self, reason: str) -> str:
        if reason not in _WRONG_LOGIN:
            return f"the broker refused: {reason}."
        if not self.address.user:
            return f"the broker wants a login. Put USER@ before the host, and set {PASSWORD}."
        state = "is wrong" if self._password else f"is missing: set {PASSWORD} or {PASSWORD}_FILE"
        return f"the broker refused the login. The user is unknown, or the password {state}."


def _drop(client: Client) -> None:
    if wire := client.socket():
        wire.close()
