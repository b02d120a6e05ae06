import pytest

from tests.support.broker import PROGRAMS, Broker


@pytest.fixture
def broker(programs, tmp_path, monkeypatch):
    programs(*PROGRAMS)
    monkeypatch.chdir(tmp_path)
    with Broker(tmp_path, secure=True) as running:
        yield running
