"""Asks for a format and a place, exports a run, and offers the result."""

import os
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from workbench.client.exchanging.exporting import FORMATS, Exported, export_run, send_spans
from workbench.core.summary import Summary
from workbench.core.text import count
from workbench.exchange.exporting.otel import Sent
from workbench.store.input_files import typed_path
from workbench.ui.exchange.working import WorkingDialog
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_new_file
from workbench.ui.widgets.fields import Choice, Field, line, tick
from workbench.ui.widgets.form import Call
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Prose

_LABELS = 76
_SECRETS = "Keys and credentials that can be recognised are redacted. Look before you share it."


class ExportDialog(WorkingDialog):
    def __init__(self, hub: Hub, parent: QWidget, run: Summary) -> None:
        super().__init__(hub, parent, "Export this run", "Export")
        self._run_id, self._may_replace = run.id, ""
        self._made: list[Exported | Sent] = []
        self.formats = Choice(known.label for known in FORMATS.values())
        self.format = Field("Format", self.formats, label_width=_LABELS)
        self._home = Path(hub.workbench.link.environ.get("HOME") or Path.home())
        self._suffix = FORMATS[self._chosen].suffix
        usual = line(text=str(self._home / f"run-{run.id}{self._suffix}"))
        self.path = Field("File", usual, Button("Choose…", self._choose), label_width=_LABELS)
        hint = "Optional. The spans go to this OTLP/HTTP collector, and no file is written."
        self.endpoint = Field("Endpoint", line("http://localhost:4318"), hint=hint, label_width=_LABELS)
        self.content = tick("Include messages, arguments and results")
        self._spans = boxed(column(self.endpoint, row(self.content, None, margins=(_LABELS + 8, 0, 0, 0))))
        self.open_file = Button("Open", lambda: self._reveal(folder=False))
        self.show_folder = Button("Show the folder", lambda: self._reveal(folder=True), glyph="folder")
        self._offers = boxed(row(self.open_file, self.show_folder, None, margins=(24, 0, 0, 0)))
        self._offers.hide()
        form = (Prose(run.title, most_lines=2), self.format, self.path, self._spans, Prose(_SECRETS, "quiet"))
        self.lay_out(*form, after=self._offers)
        self.formats.currentIndexChanged.connect(self._format_changed)
        self.path.edited.connect(self._place_changed)
        self.endpoint.edited.connect(self._place_changed)
        self._format_changed()

    @property
    def _chosen(self) -> str:
        return list(FORMATS)[self.formats.currentIndex()]

    @property
    def _sends(self) -> bool:
        return self._chosen == "otel" and bool(self.endpoint.text)

    def prepare(self) -> Call:
        workbench, run_id, made, progress = self.hub.workbench, self._run_id, self._made, self.progress.note
        chosen, content, endpoint = self._chosen, self.content.isChecked(), self.endpoint.text
        path = None if self._sends else self._target()

        def export() -> None:
            with closing(workbench.run(run_id)) as run:
                if path:
                    made.append(export_run(run, chosen, path, progress, content=content and chosen == "otel"))
                else:
                    made.append(send_spans(run, endpoint, progress, content=content))

        return export

    def settle(self, problem: str) -> None:
        if problem:
            self.problem.say(problem)
        elif isinstance(made := self._made[-1], Sent):
            self.conclude(f"Sent {count(made.spans, 'span')} to {made.endpoint}, as trace {made.trace_id}.", made.notes)
        else:
            self._offers.show()
            self.open_file.setVisible(made.format != "bundle")  # it would only open this run again
            self.conclude(f"Wrote {made.path} ({self.locale().formattedDataSize(made.size, 1)}).", made.notes)

    def _target(self) -> str:
        """A bare name is in the home folder, since a window has no folder of its own."""
        if not self.path.text:
            raise self.path.refuse("Name the file to write.")
        path = os.path.join(self._home, self.path.read(typed_path)) + os.sep * self.path.text.endswith(os.sep)
        if os.path.isfile(path) and self._may_replace != self.path.text:
            self._may_replace = self.path.text
            self.confirm.setText("Replace")
            raise self.path.refuse("This file exists. Replace it, or give another name.")
        return path

    def _format_changed(self) -> None:
        known = FORMATS[self._chosen]
        if self.path.text.endswith(self._suffix):
            self.path.write(self.path.text.removesuffix(self._suffix) + known.suffix)
        self._suffix = known.suffix
        self.format.hint.say(known.about)
        self.problem.say("")
        self._spans.setVisible(self._chosen == "otel")
        self._place_changed()
        self.refit()

    def _place_changed(self) -> None:
        self._may_replace = ""
        self.path.setEnabled(not self._sends)
        self.confirm.setText("Send" if self._sends else "Export")

    def _choose(self) -> None:
        def chosen(path: str) -> None:
            self.path.write(path)
            self._may_replace = path  # the chooser has asked

        known = FORMATS[self._chosen]
        kinds = f"{known.label} (*{known.suffix});;All files (*)"
        choose_new_file(self, "Export", chosen, self.path.text, kinds, known.suffix)

    def _reveal(self, *, folder: bool) -> None:
        made = self._made[-1]
        assert isinstance(made, Exported)
        path = made.path.parent if folder else made.path
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
            self.problem.say(f"No program on this machine offers to open {path}.")
            self.fit()
