"""Serves a run's figures to Prometheus, and a health check, over HTTP."""

import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from socketserver import ThreadingMixIn
from typing import Any
from urllib.parse import urlsplit
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from .changes import Change
from .learning import Answered
from .messages import InputError, OptionError, Report, quoted
from .running import Run
from .table.rows import Rows

try:
    from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
except ImportError:
    raise OptionError(
        "Metrics need prometheus-client. Install it with pip install 'pyart-stream[metrics]'."
    ) from None

STALL_SECONDS = 10.0  # a run looks at even a silent source twice a second
_LOOPBACK = "127.0.0.1"


class Metrics:
    """Watches a run and hears its changes. Other threads only read what it has counted."""

    def __init__(self, run: Run, is_publishing: Callable[[], bool] | None) -> None:
        self._run, self._is_publishing = run, is_publishing
        self._rows = self._bad_rows = self._changes = 0
        self._turned_at, self._last_row_time = time.monotonic(), 0.0
        self._latest: dict[str | None, tuple[str, str]] = {}  # each device's label and cause
        self._alarms: Counter[str] = Counter()

    def see_rows(self, rows: Rows) -> None:
        self._turned_at = time.monotonic()
        if len(rows.usable) and not rows.repeated:
            self._rows += len(rows.usable)
            self._bad_rows += len(rows.usable) - len(rows.labels.codes)
            if len(rows.labels.codes):
                self._last_row_time = time.time()

    def see_answers(self, block: Answered) -> None:
        self._turned_at = time.monotonic()

    def see_change(self, change: Change) -> None:
        self._changes += 1
        label = "" if change.label is None else str(change.label)
        self._latest[change.device] = label, change.cause or ""
        if change.cause:
            self._alarms[change.cause] += 1

    def problems(self) -> Iterator[str]:
        """One device's alarm is an answer, and no fault of the run's."""
        silent = [cause == "silent" for _, cause in list(self._latest.values())]
        if time.monotonic() - self._turned_at > STALL_SECONDS:
            yield "The run has stalled."
        if not self._last_row_time or sum(silent) >= self._n_devices:
            yield "No readings are coming."
        if self._run.saver.error:
            yield "The model cannot be saved."
        if self._is_publishing and not self._is_publishing():
            yield "The broker for --publish is gone."

    @property
    def _n_devices(self) -> int:
        return len(self._run.feed.devices.names) or 1

    def collect(self) -> Iterator[Metric]:
        tally, model = self._run.tally, self._run.feed.model
        for name, meaning, count in (
            ("rows", "Rows read, bad ones too.", self._rows),
            ("bad_rows", "Rows that could not be used.", self._bad_rows),
            ("answers", "Rows, windows, gestures or sounds answered.", tally.rows - tally.bad),
            ("learned", "Examples learned.", tally.learned),
            ("changes", "Settled changes of state.", self._changes),
        ):
            yield CounterMetricFamily(f"pyart_{name}", meaning, count)
        for name, meaning, value in (
            ("devices", "Devices heard.", self._n_devices if self._last_row_time else 0),
            ("last_row_timestamp_seconds", "When the last usable row came.", self._last_row_time),
            ("categories", "Categories in the model.", model.n_categories_),
            ("healthy", "1 if the health check passes.", not any(self.problems())),
        ):
            yield GaugeMetricFamily(f"pyart_{name}", meaning, value)
        alarms = CounterMetricFamily("pyart_alarms", "Alarms raised.", labels=["cause"])
        for cause, count in list(self._alarms.items()):
            alarms.add_metric([cause], count)
        states = GaugeMetricFamily(
            "pyart_devices_in_state", "Devices by settled state.", labels=["label", "cause"]
        )
        for state, count in Counter(list(self._latest.values())).items():
            states.add_metric(state, count)
        yield from (alarms, states)


class _Handler(WSGIRequestHandler):
    timeout = STALL_SECONDS

    def log_message(self, *_: Any) -> None:
        pass


class MetricsServer(ThreadingMixIn, WSGIServer):
    """Serves inside its `with` block, at PORT on loopback or at HOST:PORT."""

    daemon_threads = True

    def __init__(self, address: str | int, metrics: Metrics, report: Report) -> None:
        host, port = _host_and_port(str(address))
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot serve metrics at {address}: {error.strerror}.") from None
        registry = CollectorRegistry()
        registry.register(metrics)
        ProcessCollector(registry=registry)
        self._metrics, self._exposition = metrics, make_wsgi_app(registry)
        self.set_app(self._answer)
        url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_port}"
        report(f"Serving {url}/metrics and {url}/health")

    def __enter__(self) -> "MetricsServer":
        threading.Thread(target=self.serve_forever, args=[0.2], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """A client that hangs up or says nothing is no news."""

    def _answer(self, request: dict[str, Any], respond: Any) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            body: Iterable[bytes] = self._exposition(request, respond)
            return body
        if request["PATH_INFO"] != "/health":
            status, lines = "404 Not Found", ["There are /metrics and /health."]
        elif lines := list(self._metrics.problems()):
            status = "503 Service Unavailable"
        else:
            status, lines = "200 OK", ["ok"]
        respond(status, [("Content-Type", "text/plain")])
        return [f"{line}\n".encode() for line in lines]


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}" if ":" in address else f"//:{address}")
        if parts.port is not None:
            return parts.hostname or _LOOPBACK, parts.port
    except ValueError:
        pass
    raise OptionError(f"--metrics takes PORT or HOST:PORT, not {quoted(address)}.")
