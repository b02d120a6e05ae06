import errno

import pyart_stream as ps
from pyart_stream.streams.saving import Saver


def test_a_failed_save_is_reported_once_and_made_up_for(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    model, path, messages = ps.StreamARTMAP(), tmp_path / "m.art", []
    with Saver(model, path, 0, messages.append) as saver:
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full_disk)
            for value in range(3):
                model.learn_one([value], "a")
                saver.save_if_due()
        assert not path.exists()
    assert len(messages) == 1
    assert "No space left" in messages[0]
    assert ps.load(path).n_samples_seen_ == 3
