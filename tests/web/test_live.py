"""The live page's side of a run, with no server. Each test's script is the run's source."""

import asyncio
import json
import time

import numpy as np
import pytest
from click.testing import CliRunner

import pyart_stream as ps
from pyart_stream.cli.group import commands
from pyart_stream.streams import Source
from pyart_stream.web.live import downloads, shelf, teaching
from pyart_stream.web.live.errands import elsewhere
from pyart_stream.web.live.scene import Scene
from pyart_stream.web.live.session import LiveSession
from tests.support import live_signals as signals

pytestmark = pytest.mark.usefixtures("errands_at_home")

KINDS = {
    "rows": (ps.StreamARTMAP, signals.rows),
    "windows": (lambda: ps.Recognizer(ps.Window(32)), signals.windows),
    "gestures": (lambda: ps.Recognizer(ps.Gesture()), signals.gestures),
    "sounds": (lambda: ps.Recognizer(ps.Sound(signals.SOUND_RATE)), signals.sounds),
}


@pytest.fixture
def errands_at_home(monkeypatch):
    """A new process for each would take most of these tests' time."""
    monkeypatch.setattr(shelf, "elsewhere", asyncio.to_thread)


class Viewer:
    def __init__(self):
        self.state, self.session = {}, LiveSession(lambda: self.scene, None)

    def follow(self, run, source, least):
        self.scene = Scene(run, source, least, print)
        self._news = self.session.watch()

    def news(self):
        self.scene.tick()
        self.state |= (news := json.loads(json.dumps(self._news(), allow_nan=False)))
        return news

    def ask(self, *request):
        """Gives the pause in which the stream obeys."""
        self.session.obey(list(request))
        self.scene.tick()
        return b""

    def record(self, label, *chunks):
        yield self.ask("record", label)
        for chunk in chunks:
            yield chunk
            yield self.ask("seen", 0)
        yield self.ask("record", None)

    def classes(self):
        for job in (self.scene.shelf.judge, self.scene.shelf.judge, self.scene.shelf.renew):
            asyncio.run(job())
        self.news()
        return {facts["label"]: facts for facts in self.state["classes"]}

    def mend(self, number, removed):
        loop = asyncio.new_event_loop()
        task = loop.create_task(self.scene.shelf.mend(number, removed))
        while not task.done():
            loop.run_until_complete(asyncio.sleep(0.002))
            yield self.ask("seen", 0)
        loop.close()
        task.result()


def play(script, model=None, name="input", head=b"x,y\n0.01,0.02\n", **options):
    viewer, model = Viewer(), ps.StreamARTMAP() if model is None else model

    def chunks():
        is_sound = isinstance(model.front_end, ps.Sound)
        yield signals.endless_wav_header() if is_sound else head
        yield from script(viewer, model)
        viewer.has_ended = True

    list(ps.run(model, Source(chunks(), name), page=viewer, report=print, **options))
    assert viewer.has_ended
    return model


@pytest.mark.parametrize("kind", KINDS)
def test_classes_are_recorded_judged_and_mended(kind, model):
    new_model, example = KINDS[kind]

    def script(viewer, taught):
        for count in (1, 2, 3):
            for which, label in enumerate(["undo", "<b>"]):
                yield from viewer.record(label, example(which))
            facts = viewer.classes()["undo"]
            assert (facts["lessons"], facts["lacking"]) == (count, 3 - count)
        assert [(x["right"], x["needsMore"]) for x in viewer.classes().values()] == [(1, False)] * 2
        before = taught.to_bytes()
        yield from viewer.record("<b>", example(0))
        assert viewer.classes()["<b>"]["takenFor"] == "undo"
        slip, *others = viewer.state["examples"]["list"]
        assert slip["takenFor"] == "undo" and slip["picture"] != others[0]["picture"]
        yield from viewer.mend(slip["number"], True)
        assert taught.to_bytes() == before and viewer.classes()["<b>"]["right"] == 1
        yield example(1)
        assert viewer.news()["answer"]["label"] == "<b>"

    play(script, new_model(), save=model)
    assert [x.number for x in ps.Lessons(ps.load(model), model)] == [1, 2, 3, 4, 5, 6]


def test_each_gesture_of_one_recording_is_a_lesson():
    def script(viewer, _):
        yield from viewer.record("circle", *(signals.gestures(0) for _ in range(3)))
        viewer.classes()
        assert [x["count"] for x in viewer.state["examples"]["list"]] == [1, 1, 1]

    play(script, ps.Recognizer(ps.Gesture()))


def test_a_recording_stops_when_its_page_falls_silent_and_an_empty_one_says_so():
    def script(viewer, taught):
        yield viewer.ask("record", "a")
        yield signals.rows(0)
        viewer.session.heard_at -= teaching.LEASE_SECONDS
        viewer.scene.tick()
        yield b""
        yield signals.rows(1)
        assert taught.n_samples_seen_ == 20 and "fell silent" in viewer.news()["notice"]["refused"]
        yield from viewer.record("a")
        assert "Nothing was learned" in viewer.news()["notice"]["refused"]

    play(script)


def test_a_slow_viewer_gets_fewer_points_and_still_sees_the_peak(monkeypatch):
    clock = [time.monotonic()]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def script(viewer, _):
        batches = []
        for tick in range(50):
            yield signals.rows(0) + b"1e300,nan\n" * (tick == 30)
            clock[0] += 0.1
            batches.append(viewer.news().get("points"))
        assert all(batches[:3]) and not any(batches[3:])
        assert viewer.state["flow"]["rate"] == 200
        viewer.ask("seen", batches[2][-1][0])
        points = viewer.news()["points"]
        assert len(points) == 25 and max(high[0] for _, _, high in points) == 1e300
        clock[0] += 5
        assert viewer.news()["flow"] == {"rate": 0, "bad": 0, "silence": 5}

    play(script)


def test_alarms_outlast_a_flood_of_changes_and_no_password_is_shown():
    def script(viewer, _):
        yield b"0,oops\n" * 7 + signals.rows(0)
        yield (b"0,1\n" * 7 + b"5,1.001\n" * 7) * 300
        events = viewer.news()["events"]
        assert events[0]["cause"] and events[-1]["label"] == "b"
        assert sum(not event["cause"] for event in events) == 500
        assert "events" not in viewer.news()
        assert viewer.state["source"] == "mqtt://broker/fan"
        assert "hunter2" not in json.dumps(viewer.state)

    rows = np.loadtxt((signals.rows(0) + signals.rows(1)).splitlines(), delimiter=",")
    taught = ps.StreamARTMAP().fit(rows, ["a"] * 20 + ["b"] * 20)
    play(script, taught, "mqtt://ada:hunter2@broker/fan?password=hunter2")


@pytest.mark.parametrize("kind", ["rows", "windows", "gestures"])
def test_of_many_devices_the_chosen_one_is_shown_and_recorded(kind):
    new_model, example = KINDS[kind]

    def both():
        pairs = zip(example(0).splitlines(), example(1).splitlines(), strict=True)
        return b"".join(b"a,%s\nb,%s\n" % pair for pair in pairs)

    def script(viewer, taught):
        yield both()
        assert (viewer.news()["devices"], viewer.state["device"]) == (["a", "b"], "a")
        for device in "abab":
            viewer.ask("device", device)
            yield from viewer.record(f"like {device}", both())
        assert [facts["right"] for facts in viewer.classes().values()] == [1, 1]
        for device in "ab":
            viewer.ask("device", device)
            viewer.ask("seen", time.monotonic())
            yield both()
            assert viewer.news()["answer"]["label"] == f"like {device}"
            lows, highs = (
                np.array(x)[:, 0] for x in [*zip(*viewer.state["points"], strict=True)][1:]
            )
            assert kind != "rows" or highs.max() - lows.min() < 1
        with pytest.raises(ValueError, match="not been heard"):
            viewer.ask("device", "c")

    play(script, new_model(), head=b"id,x,y\na,0.01,0.02\n", key="id")


def test_bad_requests_are_refused_and_a_frozen_model_is_only_shown(model):
    def teach(viewer, _):
        bad = [("record", x) for x in ("", " ", "?", "a\x1b", "a" * 41, 5)] + [("pose", "up"), ()]
        for request in bad:
            with pytest.raises(ValueError):
                viewer.ask(*request)
        yield from viewer.record("a", signals.rows(0))
        with pytest.raises(ValueError, match="no lesson 9"):
            yield from viewer.mend(9, True)

    def look(viewer, _):
        assert viewer.classes()["a"]["examples"] == 20
        with pytest.raises(ValueError, match="frozen"):
            viewer.ask("record", "b")
        with pytest.raises(ValueError, match="frozen"):
            yield from viewer.mend(1, True)

    play(teach, save=model)
    play(look, ps.load(model), save=model, frozen=True)


def test_an_errand_gives_its_refusal_and_ends_when_it_is_cancelled():
    model = ps.StreamARTMAP().fit([[1], [9]], ["a", "b"]).to_bytes()
    with pytest.raises(ValueError, match="whole number"):
        asyncio.run(elsewhere(downloads.board_export, model, {"kilobytes": "-1"}))
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(elsewhere(time.sleep, 1e6), 0.05))


def test_run_names_what_keeps_it_from_serving_a_page(tmp_path, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("x,label\n1,a\n")
    for options, message in [("--page --port 0", "is a file"), ("--port 0", "need --page")]:
        result = CliRunner().invoke(commands, f"run rows.csv {options}")
        assert (result.exit_code, message in result.stderr) == (2, True)
