"""Prometheus's figures and the health check, over HTTP on loopback."""

import re
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families

import pyart_stream as ps
from pyart_stream.streams import InputError, OptionError, Source, metrics, silence

ODD_LABEL = 'hi"gh\\'


def model():
    return ps.StreamARTMAP().fit([{"x": 1}, {"x": 9}] * 20, ["low", ODD_LABEL] * 20)


def get(notes, path):
    address = re.search(r"http://127\.0\.0\.1:\d+", notes[0])[0]
    try:
        with build_opener(ProxyHandler({})).open(address + path) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


def test_the_figures_and_the_health_follow_the_run(monkeypatch):
    notes, health, figures = [], [], {}

    def chunks():
        health.append(get(notes, "/health"))
        yield b"fan,x\n" + b"a,1\n" * 5 + b"b,9\n" * 5 + b"a,oops\n"
        health.append(get(notes, "/health"))
        for family in text_string_to_metric_families(get(notes, "/metrics")[1]):
            figures.update({(x.name, *x.labels.values()): x.value for x in family.samples})
        monkeypatch.setattr(silence, "SILENCE_SECONDS", 0)
        yield b""
        health.append(get(notes, "/health"))
        monkeypatch.setattr(metrics, "STALL_SECONDS", 0)
        health.append(get(notes, "/health"))
        health.append(get(notes, "/")[0])

    list(ps.run(model(), Source(chunks()), key="fan", metrics=0, report=notes.append))
    silent = "No readings are coming.\n"
    stalled = f"The run has stalled.\n{silent}"
    assert health == [(503, silent), (200, "ok\n"), (503, silent), (503, stalled), 404]
    counts = {"rows_total": 11, "bad_rows_total": 1, "answers_total": 10, "devices": 2}
    assert {name: figures[f"pyart_{name}",] for name in counts} == counts
    assert figures["pyart_devices_in_state", "", ODD_LABEL] == 1


def test_an_address_that_cannot_be_served_is_refused():
    with pytest.raises(OptionError, match="PORT or HOST:PORT"):
        list(ps.run(model(), Source([b"1\n"]), metrics="nine"))
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        list(ps.run(model(), Source([b"1\n"]), metrics=taken.getsockname()[1]))
