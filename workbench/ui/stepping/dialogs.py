"""Edits at a stop. Each names the action that it was opened for, so it is refused once the run has moved on."""

from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.debugger import Editable
from workbench.client.history import past
from workbench.core import events as e
from workbench.core.state import State
from workbench.core.summary import NextAction
from workbench.core.text import one_line
from workbench.ui.arguments.editor import ArgumentEditor
from workbench.ui.diff.snippet import Snippet
from workbench.ui.hub import Hub
from workbench.ui.stepping.pending import action_words, show_preview
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.fields import Choice, Field, lines
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.text import Label, Prose

_WIDE = 680
_ENDS = {
    "manager": "The manager's turn ends with no answer, which costs a round.",
    "executor": "The executor's turn ends with no report. What it has done is audited.",
    "auditor": "The auditor's turn ends with no verdict, so the work is not verified.",
}


class EditNext(FormDialog):
    def __init__(self, hub: Hub, run: Run, action: NextAction, editable: Editable, parent: QWidget) -> None:
        what = f"call to {one_line(action.tool, 40)}" if action.tool else "briefing"
        super().__init__(hub, parent, f"Edit the {action.role}'s {what}", "Save")
        self._run, self._editable = run, editable
        self.editor = ArgumentEditor(editable.arguments, editable.parameters)
        told = " The model is told of your edit, and the rules still apply." if action.tool else ""
        if not action.tool:
            self.editor.findChildren(Field)[0].editor.setFixedHeight(340)
        fields = Fitted(boxed(column(self.editor)), 400)
        self.arrange(Prose(f"Nothing runs until you step or continue.{told}", "quiet"), fields, None, width=_WIDE)
        self.editor.setFocus()

    def prepare(self) -> Call:
        arguments = self.editor.arguments()
        if arguments == self._editable.arguments:
            return lambda: None
        return lambda: self._run.debugger.edit_next(arguments, self._editable.moves)


class SkipNext(FormDialog):
    def __init__(self, hub: Hub, run: Run, action: NextAction, moves: int, parent: QWidget) -> None:
        super().__init__(hub, parent, "Skip this call" if action.tool else "Skip the rest of the turn", "Skip")
        self._run, self._moves = run, moves
        self.given = Field(
            "Result",
            lines("Optional: a result for the model, in place of the real one", 3, mono=True),
            hint="The model is told that you skipped the call, or that you wrote its result.",
            label_width=0,
        )
        subject = Label(f"Next: {action_words(action)} {one_line(str(action.arguments.get('path', '')), 40)}")
        if action.tool:
            preview = Snippet(most_lines=6)
            self.arrange(subject, preview, self.given, width=520)
            show_preview(preview, action)
        else:
            self.arrange(subject, Prose(_ENDS[action.role], "quiet"))

    def prepare(self) -> Call:
        result = self.given.text or None
        return lambda: self._run.debugger.skip_next(result, self._moves)


class ReplaceResult(FormDialog):
    def __init__(self, hub: Hub, run: Run, results: dict[int, tuple[str, str]], seq: int, parent: QWidget) -> None:
        super().__init__(hub, parent, "Replace a result", "Replace")
        self._run, self._seqs = run, list(results)
        self._texts = [text for _, text in results.values()]
        self.which = Choice(title for title, _ in results.values())
        self.which.setAccessibleName("Which result")
        self._shown = self._seqs.index(seq) if seq in results else len(results) - 1
        self.which.setCurrentIndex(self._shown)
        self.text = Field("Result", lines("", 14, mono=True), label_width=0)
        self.text.write(self._texts[self._shown])
        self.which.currentIndexChanged.connect(self._show)
        effect = "The model has not seen it yet, and gets your text, marked as yours. The real result stays in the log."
        self.arrange(Prose(effect, "quiet"), self.which, self.text, width=_WIDE)
        self.text.setFocus()

    def prepare(self) -> Call:
        if not (text := self.text.text):
            raise self.text.refuse("Write the result that the model should get.")
        seq = self._seqs[self._shown]
        return lambda: self._run.debugger.replace_result(text, seq)

    def _show(self, place: int) -> None:
        self._texts[self._shown], self._shown = self.text.text, place
        self.text.write(self._texts[place])


def unseen_results(run: Run, state: State) -> dict[int, tuple[str, str]]:
    """By seq: a title, and the text that the model would get now. It blocks."""
    unseen, found = state.turn.unseen if state.turn else {}, {}
    kinds = [e.ToolFinished.kind, e.ResultReplaced.kind]
    for record in run.log.records(min(unseen, default=state.seq) - 1, kinds=kinds, through=state.seq):
        if isinstance(event := record.event, e.ToolFinished) and record.seq in unseen:
            found[record.seq] = (past.title(record), event.text)
        elif isinstance(event, e.ResultReplaced) and event.result_seq in found:
            found[event.result_seq] = (found[event.result_seq][0], event.text)
    return found
