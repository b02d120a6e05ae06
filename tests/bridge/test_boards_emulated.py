"""The ports and sketches under QEMU and simavr."""

from contextlib import closing
from functools import cache

import numpy as np
import pytest
import serial
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.bridge import Board, BoardError, export, link
from pyart_stream.bridge.export import STACK_BYTES, export_library
from pyart_stream.bridge.link import BOOT_SECONDS
from pyart_stream.cli.group import commands
from tests.support import boards, data, emulators
from tests.support.footprint import ROOT, output_of
from tests.support.pages import code_block
from tests.support.samples import blobs

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pyart_stream.CapacityWarning")]

RAM_ENDS, STACK_ROOM = {"microbit": 0x20004000, "mps2": 0x20100000}, 1280
PATIENCE = 60  # seconds, for a machine under load
NANO = "nano:cpu=atmega328"
SPARE_STACK = 40  # bytes on an Uno, for an interrupt at the deepest point


@pytest.fixture(scope="module")
def firmware(programs, tmp_path_factory):
    programs(*emulators.CORTEX_M_TOOLS)
    folder = tmp_path_factory.mktemp("firmware")
    return cache(lambda board: emulators.build_cortex_m(board, folder / f"{board}.elf"))


@pytest.fixture(scope="module")
def sketch(programs, tmp_path_factory):
    programs(*emulators.UNO_TOOLS)
    folder = tmp_path_factory.mktemp("arduino")
    export_library(library := folder / "libraries/PyartStream")
    return cache(
        lambda name, board="uno": emulators.build_sketch(
            library, library / f"examples/{name}/{name}.ino", folder / f"{name}-{board[:4]}", board
        )
    )


def learn_on_both(port, model, X, y):
    """From one row on the host, the rest on the board, which must end with the host's bytes."""
    with Board(port, timeout=PATIENCE) as board:
        assert board.push(model.fit(X[:1], y[:1])) or not board.info()["storage"]
        board.partial_fit(X[1:], y[1:])
        assert board.pull().to_bytes() == model.partial_fit(X[1:], y[1:]).to_bytes()
        assert board.answer(X[:30]).confidence.tolist() == model.answer(X[:30]).confidence.tolist()
        return board.info()["model"]


@pytest.mark.parametrize(
    ("board", "memory", "kernel"), [("mps2", None, "dsp"), ("microbit", 12288, "plain")]
)
def test_a_cortex_m_learns_all_of_pendigits_and_keeps_it_across_a_reset(
    board, memory, kernel, firmware, data_dir
):
    split, model = data.pendigits(), ps.StreamARTMAP(memory=memory)
    with emulators.cortex_m(board, firmware(board)) as device:
        assert learn_on_both(device.port, model, split.X, split.y)["kernel"] == kernel
        device.reset()
        with Board(device.port, timeout=PATIENCE) as again:
            assert again.pull().to_bytes() == model.to_bytes()


def learn_everything_on_both(port, roomy):
    X, y = blobs(100, features=5, spread=0.6)
    X[::7, 2] = np.nan
    small = {"max_categories": 21}
    models = [
        ps.StreamARTMAP(bits=8, **small),
        ps.FuzzyARTMAP(0.8, **small),
        ps.FuzzyARTMAP(0.8, bits=8, **small),
        ps.ProbART(max_classes=3, **small),
        ps.CBE(max_classes=3),
    ]
    for model in models:
        learn_on_both(port, model, X, y)
    if roomy:  # enough boxes that an M4 sifts them
        many = ps.StreamARTMAP(bits=8, max_categories=140)
        learn_on_both(port, many, *blobs(1200, features=5, spread=3))
        assert many.n_categories_ == 140
    fine = [ps.Window(32, 16, "fine")] if roomy else []
    for front_end in (ps.Window(32, 16, "basic"), *fine, ps.Gesture()):
        host = ps.Recognizer(front_end, ps.StreamARTMAP(**small))
        host.learn_one(boards.waves(107)[75:], "first")
        with Board(port, timeout=PATIENCE) as remote:
            remote.push(host)
            assert remote.feed(boards.waves(260), "second")
            ps.SensorStream(host).feed(boards.waves(260), "second")
            assert remote.pull().to_bytes() == host.to_bytes()


@pytest.mark.parametrize("board", emulators.MACHINES)
def test_every_streaming_learner_and_a_front_end_give_the_hosts_bytes(board, firmware):
    with emulators.cortex_m(board, firmware(board)) as device:
        learn_everything_on_both(device.port, roomy=board == "mps2")
        assert 400 < device.deepest_stack(RAM_ENDS[board], STACK_ROOM) <= STACK_BYTES


def test_a_risc_v_gives_the_hosts_bytes(programs, data_dir, tmp_path):
    programs(*emulators.RISC_V_TOOLS)
    export_library(tmp_path)
    split, elf = data.pendigits(), emulators.build_risc_v(tmp_path / "src")
    with closing(boards.HostBoard(["qemu-riscv32", elf])) as device:
        device.reset()
        learn_everything_on_both(device.port, roomy=True)
        learn_on_both(device.port, ps.StreamARTMAP(), split.X[:2000], split.y[:2000])


def test_an_exported_model_starts_on_an_m0_goes_on_learning_and_comes_back(programs, tmp_path):
    programs(*emulators.CORTEX_M_TOOLS)
    X, y = blobs(400, spread=0.5)
    model = export(ps.StreamARTMAP().fit(X[:200], y[:200]), tmp_path, memory=12000).model
    elf = emulators.build_cortex_m("microbit", tmp_path / "m0.elf", MODEL=tmp_path)
    with emulators.cortex_m("microbit", elf) as device:
        with Board(device.port, timeout=PATIENCE) as board:
            board.partial_fit(X[200:], y[200:] + 1)
        device.reset()
        with Board(device.port, timeout=PATIENCE) as board:
            assert board.pull().to_bytes() == model.partial_fit(X[200:], y[200:] + 1).to_bytes()


def test_an_uno_learns_a_1_kb_model_in_its_ram(sketch):
    X, y = blobs(300, spread=0.8)
    X[::9, 1], X[40, 0] = np.nan, 1e9
    model = ps.StreamARTMAP(memory=1024, bits=8)
    with emulators.uno(sketch("Bridge")) as uno:
        with pytest.warns(UserWarning, match="not saved"):  # full, it is past half the EEPROM
            learn_on_both(uno.port, model, X, y)
        assert model.is_full_ and model.nbytes > 1000
        assert uno.tell() >= SPARE_STACK


def test_an_uno_keeps_a_small_model_in_its_eeprom(sketch):
    model = ps.StreamARTMAP(max_categories=10, bits=8)
    X, y = blobs(60, spread=0.8)
    with emulators.uno(sketch("Bridge")) as uno:
        learn_on_both(uno.port, model, np.rint(X * 9000).astype(int), y)
        uno.reset()
        with Board(uno.port, timeout=PATIENCE) as board:
            assert board.pull().to_bytes() == model.to_bytes()


def test_a_nano_learns_and_says_that_it_has_no_room_for_confidences(sketch):
    X, y = blobs(30, spread=0.8)
    model = ps.StreamARTMAP(max_categories=8, bits=8).fit(X[:1], y[:1])
    assert sketch("Gestures", NANO).exists()  # the builder refuses what outgrows the flash
    with emulators.uno(sketch("Bridge", NANO)) as nano, Board(nano.port, timeout=PATIENCE) as board:
        board.push(model)
        assert board.test_then_train(X, y).tolist() == model.test_then_train(X, y).tolist()
        with pytest.raises(BoardError, match="no room for confidences"):
            board.classify_one(X[0])


def test_a_leonardo_takes_the_bridge_and_is_told_why_it_cannot_learn(sketch):
    assert sketch("Bridge", "leonardo").exists()
    with pytest.raises(RuntimeError, match="does not fit this board's flash"):
        sketch("Gestures", "leonardo")


class EmulatedTime:
    """Stands in for the time module, on a board that runs only while it is waited for."""

    def __init__(self, board):
        self._board, self.seconds = board, 0.0

    def sleep(self, seconds):
        self._board.tell(f"wait {round(1000 * seconds)}")
        self.seconds += seconds

    def monotonic(self):
        self.sleep(0.02)
        return self.seconds


def test_a_mega_is_left_in_silence_until_its_stock_bootloader_has_gone(sketch, monkeypatch):
    model = ps.StreamARTMAP(max_categories=60).fit([[0], [1]], ["a", "b"])
    with emulators.uno(sketch("Bridge", "mega:cpu=atmega2560"), emulators.MEGA_BOOTLOADER) as mega:
        monkeypatch.setattr(link, "time", clock := EmulatedTime(mega))
        with pytest.raises(BoardError, match="No board answers"):
            Board(mega.port, timeout=BOOT_SECONDS)  # with no silence first
        mega.reset()  # as opening its port does
        monkeypatch.setattr(link, "BOOT_SECONDS", BOOT_SECONDS)
        opened = clock.seconds
        with Board(mega.port) as board:
            assert clock.seconds - opened < BOOT_SECONDS + 0.5
            assert board.push(board.fit_to_memory(model).model)
            assert board.predict_one([0.9]) == "b"


@pytest.mark.parametrize(("name", "needed"), [("Sensor", 3), ("Gestures", 2)])
def test_an_esp32_without_the_analog_pins_is_told_so(name, needed, programs, tmp_path):
    programs("c++")
    export_library(tmp_path)
    (tmp_path / "Arduino.h").symlink_to(ROOT / "tests/c/arduino_stand_in.h")

    def compile_with(pins):
        (tmp_path / "pins.h").write_text("".join(f"const int A{n} = {n};" for n in range(pins)))
        flags = ["-DARDUINO_ARCH_ESP32", f"-I{tmp_path}", f"-I{tmp_path}/src", "-includeArduino.h"]
        output_of("c++", "-fsyntax-only", *flags, "-xc++", tmp_path / f"examples/{name}/{name}.ino")

    compile_with(needed)
    with pytest.raises(RuntimeError, match=r"assertion failed.*numbers of its analog pins"):
        compile_with(needed - 1)


def test_an_exported_library_runs_on_an_uno(programs, tmp_path):
    programs(*emulators.UNO_TOOLS)
    model = ps.StreamARTMAP().fit([[0.2], [0.8]], ["a", "b"])
    export(model, library := tmp_path / "libraries/PyartStream", memory=800, arduino=True)
    (sketch := tmp_path / "Use/Use.ino").parent.mkdir()
    sketch.write_text(code_block("boards.md", "cpp"))
    elf = emulators.build_sketch(library, sketch, tmp_path / "out")
    with emulators.uno(elf) as uno, serial.Serial(uno.port, timeout=PATIENCE) as port:
        for millivolts, label in ((1000, b"a"), (4000, b"b")):
            uno.tell("digital 2 1", f"analog 0 {millivolts}", "wait 300")
            port.reset_input_buffer()
            assert [port.readline().strip() for _ in range(2)][1] == label


def test_the_sensor_sketch_teaches_the_host(sketch, tmp_path):
    with emulators.uno(sketch("Sensor")) as uno, serial.Serial(uno.port, timeout=0.2) as port:
        port.reset_input_buffer()
        uno.tell(
            "reset",
            "analog 0 1000",
            "digital 2 0",
            "wait 200",
            "digital 2 1",
            "analog 0 4000",
            "wait 200",
        )
        text = port.read(port.in_waiting).decode()
    (path := tmp_path / "rows.csv").write_text(text[text.rindex("x,y,z") :].rpartition("\n")[0])
    done = CliRunner().invoke(commands, ["train", str(path), "--model", str(tmp_path / "m.art")])
    assert done.exit_code == 0, done.output
    assert ps.load(tmp_path / "m.art").predict_one({"x": 204, "y": 0, "z": 0}) == "first"


def test_gestures_taught_with_the_button_are_kept_across_a_reset(sketch):
    press = ["digital 2 0", "wait 60", "digital 2 1", "wait 60"]

    def gesture(channel, way, size):
        course = [
            f"analog {channel} {2500 + way * size * step // 4}" for step in (2, 4, 4, 3, 1, 0)
        ]
        return [*(command for level in course for command in (level, "wait 60")), "wait 500"]

    shapes = [(0, 1), (0, -1), (1, 1)]
    with (
        emulators.uno(sketch("Gestures")) as uno,
        serial.Serial(uno.port, timeout=PATIENCE) as port,
    ):
        uno.tell("digital 2 1", "analog 0 2500", "analog 1 2500", "reset", "wait 100")
        for shape in shapes:
            uno.tell(
                *press, *(c for size in (1200, 2000, 1600, 900) for c in gesture(*shape, size))
            )
        assert uno.tell(*press, "wait 2500") >= SPARE_STACK
        assert port.read_until(b"saved\r\n").endswith(b"learned 3\r\nsaved\r\n")
        uno.tell(
            "reset",
            "digital 2 1",
            "wait 200",
            *(c for s in shapes[::-1] for c in gesture(*s, 1400)),
        )
        lines = [port.readline().strip() for _ in range(4)]
    assert lines == [b"restored", b"gesture 3", b"gesture 2", b"gesture 1"]
