from PySide6.QtCore import Qt

from tests.ui.transcript.stage import asked, ran, said, steps
from workbench.core import events as e
from workbench.core.messages import Thinking, ToolCall

REPLY = "## Plan\n\n1. Read `a.py`\n2. Mend it\n\n```python\nx = 1\n\ny = 2\n```\n\nThat is all."


def test_the_logged_reply_takes_the_place_of_its_tokens_pixel_for_pixel(stage):
    request = stage.add(*steps(2, 60), asked())
    assert "Waiting for the model" in stage.text()
    stage.stream(request, "thinking", "First look. Then leap.")
    assert stage.text().endswith("Thinking  Then leap.")
    for at in range(0, len(REPLY), 7):
        stage.stream(request, "text", REPLY[at : at + 7])
    streamed = stage.view.viewport().grab().toImage()
    stage.add(said(REPLY, Thinking(text="First look. Then leap.")))
    assert stage.view.viewport().grab().toImage() == streamed
    assert stage.text().count("That is all.") == 1


def test_a_call_is_written_then_runs_then_finishes_and_the_rows_above_hold_still(stage):
    request = stage.add(*steps(2, 60), asked())
    stage.stream(request, "tool_call", '{"command": "make', "shell")
    assert stage.text().endswith('{"command": "make  writing · 17 characters')
    place = stage.point("step 60.")
    stage.add(said("", ToolCall(id="c", name="shell", arguments={"command": "make"})))
    assert stage.point("step 60.") == place
    stage.add(e.ToolStarted(role="executor", tool="shell", call_id="c", subject="make"), e.PauseRequested())
    assert "make  running" in stage.text()
    stage.add(ran("make", seconds=2.5))
    assert stage.text().endswith("step 60.  ok\nmake  ok · 2.5 s")
    assert stage.point("step 60.") == place


def test_a_reader_inside_a_streaming_reply_keeps_place_selection_and_folds(stage):
    text = "\n\n".join(f"Paragraph {number}." for number in range(80))
    request = stage.add(asked())
    stage.stream(request, "thinking", "One.\n\nTwo.")
    stage.click("Thinking")
    stage.stream(request, "text", text)
    stage.press(Qt.Key.Key_PageUp)
    stage.drag(stage.point("Paragraph 50."), stage.point("Paragraph 50.", end=True))
    place = stage.point("Paragraph 50.")
    reply = stage.add(said(text, Thinking(text="One.\n\nTwo.")))
    assert (stage.point("Paragraph 50."), stage.view.selected_text()) == (place, "Paragraph 50.")
    assert stage.view.current == reply


def test_tokens_of_a_failed_request_do_not_reach_the_next(stage):
    first = stage.add(asked())
    stage.stream(first, "text", "Half a thou")
    failed = e.ModelFailed(role="executor", model="openai-chat:m", problem="transient", message="Overloaded.")
    second = stage.add(failed, asked())
    stage.stream(second, "text", "Afresh")
    stage.stream(first, "text", "ght")
    assert stage.text().endswith("The provider did not answer   openai-chat:m\nOverloaded.\nAfresh")


def test_a_call_whose_worker_died_does_not_claim_to_run(stage):
    stage.session.summary = stage.session.summary.model_copy(update={"interrupted": True})
    stage.add(e.CheckStarted(check="pytest"))
    assert stage.text().endswith("Check  pytest  interrupted")
