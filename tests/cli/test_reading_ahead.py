"""Reading the next block while the last is learned changes nothing but the time."""

import gzip
import signal
import threading
from pathlib import Path

import pytest

from pyart_stream._core import meanwhile
from pyart_stream.streams import ahead
from pyart_stream.streams.sources import opening
from tests.cli.test_commands import cli, in_a_scratch_folder, synthetic  # noqa: F401


@pytest.fixture
def outcomes(monkeypatch):
    """Of a command that reads ahead, and of one that does not."""
    monkeypatch.setattr(opening, "BLOCK_BYTES", 4000)
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda own: threads.append(start(own)))

    def outcomes(line, status=0):
        for long_block in 100, 10**9:
            monkeypatch.setattr(ahead, "_LONG_BLOCK", long_block)
            threads.clear()
            Path("m.art").unlink(missing_ok=True)
            result = cli(f"{line} --model m.art", status=status)
            assert (len(threads) > 5) == (long_block == 100)
            yield result.stdout, sorted(result.stderr.splitlines()), Path("m.art").read_bytes()

    return outcomes


def test_a_table_that_changes_on_the_way(outcomes):
    rows = synthetic(4000)
    turned = [",".join(row.strip().split(",")[::-1]) + "\n" for row in rows[2000:]]
    turned[900:1500:7] = [f"new{n % 5},0.5,z{n},9\n" for n in range(86)]
    rows[1000] = "1,p,oops,c1\n"
    Path("in.csv").write_text("".join(["x,w,z,label\n", *rows[:2000], "label,z,w,x\n", *turned]))
    early, late = outcomes("run in.csv --keep x")
    assert early == late
    assert early[0].count("\n") == 4000


@pytest.mark.parametrize("command", ["run", "train"])
def test_the_rows_before_an_error_are_kept(outcomes, command):
    Path("in.gz").write_bytes(gzip.compress("".join(synthetic(4000)).encode())[:-2000])
    early, late = outcomes(f"{command} in.gz --label last", status=1)
    assert early == late


def test_ctrl_c_during_the_chore_waits_for_the_core():
    begun, finished = threading.Event(), []

    def interrupt():
        begun.set()
        raise KeyboardInterrupt

    def core():
        begun.wait()
        finished.append(sum(range(10**6)))
        return 0

    meanwhile.chore.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        meanwhile.call_core(core)
    assert finished


def test_it_goes_on_where_no_thread_can_be_started(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    Path("in.csv").write_text("".join(synthetic(4000)))
    monkeypatch.setattr(opening, "BLOCK_BYTES", 4000)
    expected = cli("run in.csv --label last").stdout
    monkeypatch.setattr(ahead, "_LONG_BLOCK", 100)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert cli("run in.csv --label last").stdout == expected


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_again_and_again_still_waits_for_the_core():
    begun, left, outlived = threading.Event(), threading.Event(), []

    def core():
        begun.wait()
        for _ in range(3):
            if not left.wait(0.05):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        outlived.append(left.wait(0.05))
        return 0

    meanwhile.chore.set(begun.set)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            meanwhile.call_core(core)
    finally:
        left.set()
        signal.signal(signal.SIGINT, before)
    assert outlived == [False]
