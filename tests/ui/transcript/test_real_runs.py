import pytest

from tests.support.runs import Round, Script, events, shell, write
from tests.ui.driving import click
from workbench.demo import setup
from workbench.demo.model import INSTANT
from workbench.ui.diff.view import DiffView
from workbench.ui.session import RunSession
from workbench.ui.transcript.view import TranscriptView


@pytest.fixture
def watch(qtbot):
    def whole_transcript(run):
        session, view = RunSession(run), TranscriptView()
        qtbot.addWidget(view)
        view.resize(800, 9000)
        view.set_session(session)
        view.show()
        session.start()
        qtbot.waitUntil(lambda: session.summary.ended and not view.busy, timeout=120_000)
        session.close()
        return view.visible_text()

    return whole_transcript


def test_the_demo_goes_through_a_false_claim_one_gate_and_a_regression_to_a_verified_end(ui, desk, watch, monkeypatch):
    monkeypatch.setattr(setup, "PACED", INSTANT)
    click(ui.launch(desk.workbench).panes.welcome, "Watch the demo")
    run = ui.until(lambda: ui.window.hub.session).run
    card = ui.gate("g1")
    assert "+  The first people" in card.findChild(DiffView).text()
    click(card, "Approve")
    ui.status("Verified")
    text = watch(run)
    milestones = ["Goal", "Round 1", "scripted, not a real model", "Contract", "Claimed", "Verified fact"]
    for words in [
        *milestones,
        "Audit failed",
        "Not met",
        "You approved g1",
        "Regression",
        "closing audit",
        "Run verified",
    ]:
        assert words in text
        text = text[text.index(words) :]
    assert "running" not in text
    assert len(events(run, "gate_opened")) == 1


def test_a_small_diff_is_open_and_a_long_one_is_folded(desk, watch):
    steps = [write("small.py", "x = 1\n"), write("long.py", "y = 2\n" * 100), shell("echo hi > a.txt; rm small.py")]
    text = watch(desk.start(Script(Round(steps, check="test -f a.txt"))))
    assert "Write  small.py  +1" in text and "\n+x = 1\n" in text
    assert "Write  long.py  +100" in text and "+y = 2" not in text
    assert "a.txt  new  +1\n+hi\nsmall.py  deleted  −1\n-x = 1" in text
