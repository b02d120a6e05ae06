"""A real Mosquitto on loopback, and clients that publish and listen."""

import getpass
import json
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from .terminal import PATIENCE, TICK, terminal

PROGRAMS = ("mosquitto", "mosquitto_passwd", "openssl")
USER, PASSWORD = "fan", "s3cret/wörd"


def wait_until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(TICK)
    return found


def _length(count):
    septets = [count >> 7 * place & 127 for place in range(max(count.bit_length() + 6, 7) // 7)]
    return bytes([*(128 | septet for septet in septets[:-1]), septets[-1]])


def publish_packet(topic, payload, retain=False, packet_id=b"", properties=None):
    """As it goes over the wire: at QoS 1 with an id, and in MQTT 5 with properties."""
    extras = b"" if properties is None else _length(len(properties)) + properties
    body = len(topic).to_bytes(2, "big") + topic + packet_id + extras + payload
    return bytes([0x30 | retain | 2 * bool(packet_id)]) + _length(len(body)) + body


def _free_port(sockets):
    return sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]


class Broker:
    """Anyone may use `port`. With `secure`, `secure_port` needs TLS and a login."""

    def __init__(self, folder, secure=False):
        with ExitStack() as sockets:
            self.port, self.secure_port = _free_port(sockets), _free_port(sockets)
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.certificate, self._config = folder / "broker.pem", folder / "broker.conf"
        self._running = ExitStack()
        lines = [f"user {getpass.getuser()}", "per_listener_settings true"]
        lines += [f"listener {self.port} 127.0.0.1", "allow_anonymous true"]
        self._config.write_text("\n".join([*lines, *(self._secured(folder) if secure else ()), ""]))

    def _secured(self, folder):
        key, logins = folder / "broker.key", folder / "logins"
        signing = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = "-subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
        for command in (
            [*signing.split(), *names.split(), "-keyout", key, "-out", self.certificate],
            ["mosquitto_passwd", "-b", "-c", logins, USER, PASSWORD],
        ):
            subprocess.run(command, check=True, capture_output=True)
        files = [f"certfile {self.certificate}", f"keyfile {key}", f"password_file {logins}"]
        return [f"listener {self.secure_port} 127.0.0.1", *files]

    def start(self):
        self._shell = self._running.enter_context(terminal(f"exec mosquitto -c {self._config}"))
        self._shell.wait_for(" running$")

    def restart_with(self, *lines):
        """They apply to `port`."""
        self.stop()
        anyone = "allow_anonymous true"
        self._config.write_text(
            self._config.read_text().replace(anyone, "\n".join([anyone, *lines]))
        )
        self.start()

    def stop(self):
        """It keeps nothing on disk, so it forgets what was retained."""
        self._running.close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @contextmanager
    def frozen(self):
        """It still takes bytes, but acknowledges none."""
        self._shell.stop(signal.SIGSTOP)
        yield
        self.stop()

    def client(self, *topics):
        """One that has subscribed to the topics. It ends when the broker stops."""
        return self._running.enter_context(Listener(self.port, topics))


class Network:
    """Between a broker and its clients. It can fail, or lose only what the clients send.

    With `is_old`, it refuses MQTT 5 as a broker of 3.1.1 does.
    """

    def __init__(self, broker, is_old=False):
        self._server, self._wires = socket.create_server(("127.0.0.1", 0)), []
        self.url = f"mqtt://127.0.0.1:{self._server.getsockname()[1]}"
        self.is_up = self.carries_replies = True
        self._port, self._is_old, self._carrier = broker.port, is_old, None
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError):
            while near := self._server.accept()[0]:
                hello = near.recv(1 << 16)
                if self._is_old and b"MQTT\5" in hello:
                    near.sendall(b"\x20\2\0\1")
                if not self.is_up or (self._is_old and b"MQTT\5" in hello):
                    near.close()
                    continue
                (far := socket.create_connection(("127.0.0.1", self._port))).sendall(hello)
                self._wires += near, far
                for way in (far, near, True), (near, far, False):
                    self._carrier = threading.Thread(target=self._carry, args=way, daemon=True)
                    self._carrier.start()

    def _carry(self, source, sink, is_from_broker):
        with suppress(OSError):
            while part := source.recv(1 << 16):
                sink.sendall(part if is_from_broker or self.carries_replies else b"")

    def fail(self):
        self.is_up, self.carries_replies = False, True
        while self._wires:
            with suppress(OSError), self._wires.pop() as wire:
                wire.shutdown(socket.SHUT_RDWR)

    def close(self):
        if self._carrier:  # of what the last client sent, which ends with its farewell
            self._carrier.join(5)
        self.fail()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()


class Listener:
    def __init__(self, port, topics):
        self.heard, acknowledged = [], []
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.on_message = lambda _, __, message: self.heard.append(message)
        client.on_subscribe = lambda *_: acknowledged.append(True)
        client.connect("127.0.0.1", port)
        client.loop_start()
        for topic in topics:
            client.subscribe(topic, qos=1)
        wait_until(lambda: client.is_connected() and len(acknowledged) == len(topics))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def send(self, topic, payload, retain=False, qos=1):
        self._client.publish(topic, payload, qos=qos, retain=retain).wait_for_publish(PATIENCE)

    def texts(self, topic):
        return [message.payload.decode() for message in self.heard if message.topic == topic]

    def states(self, topic):
        return list(map(json.loads, self.texts(topic)))

    def wait_for_state(self, topic, meanwhile=lambda: None, **wanted):
        def latest():
            return next((x for x in self.states(topic)[-1:] if wanted.items() <= x.items()), None)

        return wait_until(latest, meanwhile)
