"""The command as a process: pipes, signals, terminals and serial ports."""

import os
import random
import select
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import pyart_stream as ps

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")

COMMAND = [sys.executable, "-m", "pyart_stream"]
ROOT = Path(ps.__file__).parents[1]
PATIENCE = 30  # seconds before a hang becomes a failure


@pytest.fixture
def start():
    processes = []

    def start(*arguments, cwd=ROOT, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        command = [*COMMAND, *map(str, arguments)]
        processes.append(subprocess.Popen(command, cwd=cwd, env=env, bufsize=0, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def model(tmp_path):
    return tmp_path / "m.art"


def read_until(stream, wanted, times=1):
    text = b""
    while text.count(wanted) < times:
        assert select.select([stream], [], [], PATIENCE)[0], f"no {wanted} after {text}"
        chunk = os.read(stream if isinstance(stream, int) else stream.fileno(), 1 << 16)
        assert chunk, f"no {wanted} in {text}"
        text += chunk
    return text


def ask(process, line):
    process.stdin.write(line)
    return read_until(process.stdout, b"\n").partition(b",")[0]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_each_line_is_answered_while_the_pipe_stays_open(start):
    process = start("run")
    assert [ask(process, line) for line in (b"1,2,a\n", b"1,2,a\r", b"\n1,2\n")] == [
        b"?",
        b"a",
        b"a",
    ]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_whole_rows(start, model, name):
    process = start("run", "--model", model)
    ask(process, b"1,2,walk\n3,4,wa")
    process.send_signal(getattr(signal, name))
    assert process.wait(PATIENCE) == 0
    assert list(ps.load(model).classes_) == ["walk"]


def test_an_idle_run_saves_at_the_interval_and_keeps_other_writers_out(start, model):
    process = start("run", "--model", model, "--save-every", "0.3")
    ask(process, b"1,2,a\n")
    wait_for(model.exists)
    rival = start("forget", model, "a")
    assert rival.wait(PATIENCE) == 1
    assert ask(start("run", "--model", model, "--frozen"), b"1,2\n") == b"a"
    process.kill()
    assert ps.load(model).n_samples_seen_ == 1


@pytest.fixture
def many_rows(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("1,2,a\n8,9,b\n" * 100_000)
    return path


def test_a_closed_pipe_ends_the_run_quietly_and_saves(start, model, many_rows):
    process = start("run", many_rows, "--model", model)
    read_until(process.stdout, b"\n")
    process.stdout.close()
    assert process.wait(PATIENCE) == 0
    assert process.stderr.read().splitlines() == [b"Label: column 3. 2 features: columns 1, 2."]
    assert ps.load(model).n_samples_seen_ > 0


def test_a_signal_ends_a_run_whose_reader_has_stalled(start, model, many_rows):
    process = start("run", many_rows, "--model", model)
    read_until(process.stdout, b"\n")
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert 0 < ps.load(model).n_samples_seen_ < 200_000


def test_a_signal_leaves_a_whole_answer_for_every_row_learned(start, model, many_rows):
    process = start("run", many_rows, "--model", model)
    answers = read_until(process.stdout, b"\n")
    process.terminate()
    answers += process.stdout.readall()
    assert process.wait(PATIENCE) == 0
    assert answers.count(b"\n") == answers.count(b",") == ps.load(model).n_samples_seen_


def test_long_work_shows_progress_on_a_terminal(start, model):
    screen, terminal = os.openpty()
    process = start("train", "-", "--model", model, stderr=terminal)
    process.stdin.write(b"1,2,a\n")
    assert b"stdin" in read_until(screen, b"B/s")
    os.close(screen)
    os.close(terminal)


def test_rounds_show_progress_on_a_terminal(start, model):
    screen, terminal = os.openpty()
    endless = "--algorithm boosted --set e_max=0 --set step=1e-6 --set max_rounds=10000000"
    process = start("train", "-", "--model", model, *endless.split(), stderr=terminal)
    process.stdin.write(b"0,a\n9,b\n" + b"4,a\n4,b\n" * 5000)
    process.stdin.close()
    assert b"/10000000" in read_until(screen, b"epoch/s")
    os.close(screen)
    os.close(terminal)


def test_run_imports_only_what_it_needs():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "run"]
    done = subprocess.run(command, input="1,2,a\n", cwd=ROOT, text=True, capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {
        "serial",
        "tqdm",
        "sklearn",
        "pandas",
        "numpy.random",
        "pyart_stream.streams.evaluation",
        "pyart_stream.recognize.text",
    }


class Board:
    """A pseudo-terminal behind a name that stays the same when it is plugged in again."""

    def __init__(self, path):
        self.path = path
        self.plug_in()

    def plug_in(self):
        self._near, self._far = os.openpty()
        self.path.symlink_to(os.ttyname(self._far))

    def unplug(self):
        self.path.unlink()
        os.close(self._near)
        os.close(self._far)

    def send(self, data):
        os.write(self._near, data)


@pytest.fixture
def board(tmp_path):
    board = Board(tmp_path / "board")
    yield board
    board.unplug()


def test_an_unplugged_board_is_awaited_and_no_partial_line_is_learned(start, model, board):
    process = start("run", board.path, "--label", "last", "--model", model)
    read_until(process.stderr, b"115200 baud")
    board.send(b"2,3,tail\n1,2,a\n4,5")
    read_until(process.stdout, b"\n", 2)
    board.unplug()
    read_until(process.stderr, b"Waiting")
    board.plug_in()
    read_until(process.stderr, b"is back")
    board.send(b"6,7\n8,9,b\n")
    assert read_until(process.stdout, b"\n").count(b"\n") == 1
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert (list(ps.load(model).classes_), ps.load(model).n_samples_seen_) == (["a", "b"], 2)


class Bench:
    """A run on a board, with a person at the keyboard."""

    def __init__(self, start, board, *options, **streams):
        self.board, self.process = board, start("run", board.path, *options, **streams)
        read_until(self.process.stderr, b"Reading")
        board.send(b"\n")

    def lesson(self, typed, *rows):
        self.process.stdin.write(typed)
        self.board.send(b"".join(row + b"\n" for row in rows))
        answers = read_until(self.process.stdout, b"\n", len(rows))
        return [line.partition(b",")[0] for line in answers.splitlines()]

    def end(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0


def test_typed_labels_teach_undo_is_exact_and_the_recording_replays(start, board, tmp_path):
    bench = Bench(start, board, "--record", "rec.csv", "--save-every", "0", cwd=tmp_path)
    assert bench.lesson(b"", b"1,1") == [b"?"]
    bench.lesson(b"low\n", b"1,1", b"1,2")
    bench.lesson(b"high\n", b"9,9", b"9,8")
    assert bench.lesson(b"\n", b"1,1", b"9,9") == [b"low", b"high"]
    (model,) = tmp_path.glob("taught-*.art")
    before = model.read_bytes()
    bench.lesson(b"a, slip\n", b"1,1", b"50,50")
    bench.lesson(b"high\n", b"1,1")
    bench.process.stdin.write(b"undo\nundo\n")
    bench.process.stdin.close()
    read_until(bench.process.stderr, b"Undid", 2)
    board.send(b"1,1\n")
    assert read_until(bench.process.stdout, b"\n").startswith(b"low,")
    bench.end()
    assert model.name.encode() in bench.process.stderr.read()
    assert model.read_bytes() == before

    assert start("train", "rec.csv", "--model", "again.art", cwd=tmp_path).wait(PATIENCE) == 0
    assert (tmp_path / "again.art").read_bytes() == before
    assert (tmp_path / "rec.csv").read_text().count("\n") == 2 + 11


def test_a_label_is_not_remembered_into_the_next_run(start, board, model):
    for options in (["--as", "low"], []):
        bench = Bench(start, board, "--model", model, *options)
        bench.lesson(b"", b"1,1", b"1,2")
        bench.end()
    assert ps.load(model).n_samples_seen_ == 2


def test_a_model_of_normal_flags_a_fault_a_dead_sensor_and_a_pulled_cable(start, board, model):
    rng = random.Random(0)

    def synthetic(count, shift=0.0):
        rows = ((rng.gauss(40 + shift, 1), rng.gauss(5, 0.2)) for _ in range(count))
        return "".join(f"{heat:.2f},{amps:.2f}\n" for heat, amps in rows).encode()

    teaching = start("train", "-", "--as", "normal", "--model", model)
    teaching.communicate(synthetic(2000), PATIENCE)
    bench = Bench(start, board, "--model", model, "--frozen", "--changes")
    for trouble in (synthetic(20, shift=15), b"nan,5.01\n" * 20, b"0.00,0.00\n" * 20, None):
        board.send(synthetic(200))
        assert read_until(bench.process.stdout, b"\n").count(b"normal") == 1
        if trouble:
            board.send(trouble)
        else:
            board.unplug()
        assert read_until(bench.process.stdout, b"\n").startswith(b"?,")
    board.plug_in()


def test_a_terminal_shows_the_status_in_place_of_the_answers(start, board, model):
    screen, terminal = os.openpty()
    options = ("--as", "low", "--model", model)
    start("run", board.path, *options, stdout=terminal, stderr=terminal)
    read_until(screen, b"Reading")
    board.send(b"\n1,1\n1,2\n1,3\n")
    shown = read_until(screen, b"low 3")
    assert all(part in shown for part in (b"/s | low ", b"teaching low", b"memory 0%"))
    assert b"low," not in shown
    os.close(screen)
    os.close(terminal)


def test_noise_on_a_port_gets_a_hint_and_later_rows_are_read(start, board):
    process = start("run", board.path, "--baud", "9600", "--label", "last")
    read_until(process.stderr, b"Reading")
    board.send(b"\xf8\x80" * 1000)
    read_until(process.stderr, b"no readable rows at 9600 baud")
    board.send(b"\n1,2,3\n")
    assert read_until(process.stdout, b"\n") == b"?,0.000\n"


def test_a_socket_url_is_read_until_its_server_hangs_up(start):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        process = start("run", f"socket://127.0.0.1:{server.getsockname()[1]}")
        with server.accept()[0] as connection:
            connection.sendall(b"x,y,label\n" + b"1,2,a\n" * 500)
    answers, _ = process.communicate(timeout=PATIENCE)
    assert (process.returncode, answers.count(b"\n")) == (0, 500)


def test_the_demo_learns_through_a_port_and_ends_by_itself(start, model):
    process = start("demo", "--model", model)
    text = process.communicate(timeout=PATIENCE)[0].decode()
    right, _, rows, _ = [line for line in text.splitlines() if line.endswith("right")][-1].split()
    assert process.returncode == 0
    assert "Reading /dev/" in text
    assert int(right) > 0.9 * int(rows)


def test_comments_that_prove_to_be_rows_are_answered_on_a_pipe(start):
    answers, _ = start("run").communicate(b"label,x\n#a,1\n#b,2\n#a,1\nc,5\n", PATIENCE)
    assert [line.split(b",")[0] for line in answers.splitlines()] == [b"?", b"?", b"#a", b"#a"]
