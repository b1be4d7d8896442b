import io
import time

import pytest

from coterie import CoterieError
from coterie.runtime import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def drawn(monkeypatch, stream, wanted, quiet_seconds):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    with progress.reporting(wanted) as report:
        report("early", 0.1)
        time.sleep(0.2)
        report("[bold]merging", 0.5)
    return stream.getvalue()


def test_long_work_draws_a_bar_on_a_terminal(monkeypatch):
    text = drawn(monkeypatch, Terminal(), True, 0)
    assert "[bold]merging" in text
    assert "50%" in text


@pytest.mark.parametrize(
    ("stream", "wanted", "quiet_seconds"),
    [(Terminal, True, 60), (Terminal, False, 0), (io.StringIO, True, 0)],
)
def test_otherwise_nothing_is_drawn(monkeypatch, stream, wanted, quiet_seconds):
    assert drawn(monkeypatch, stream(), wanted, quiet_seconds) == ""


def test_a_function_gets_the_reports():
    calls = []
    with progress.reporting(lambda *call: calls.append(call)) as report:
        report("moving", 0.25)
    assert calls == [("moving", 0.25)]


def test_anything_else_is_refused():
    with pytest.raises(CoterieError, match="progress must be"), progress.reporting("yes"):
        pass
