import psutil
import pytest

from mildml.pipeline.rehearsal import compiling_meanwhile


@pytest.fixture
def stamps(tmp_path, monkeypatch):
    """A new install's stamps, beside the code that is compiled already."""
    monkeypatch.setattr("mildml.pipeline.rehearsal._stamp", lambda part: tmp_path / part.__name__)
    return tmp_path


def test_both_parts_are_rehearsed_once_and_that_is_said(stamps, capsys):
    for _ in range(2):
        with compiling_meanwhile(300, "sift", progress=True):
            pass
    assert capsys.readouterr().err == "Compiling for this computer, this first time only\n"
    assert sorted(stamp.name for stamp in stamps.iterdir()) == ["_learn", "_name"]


def test_an_interruption_ends_it(stamps):
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt), compiling_meanwhile(300, "sift", progress=False):
        raise KeyboardInterrupt
    assert set(psutil.Process().children()) <= before
    assert not list(stamps.iterdir())
