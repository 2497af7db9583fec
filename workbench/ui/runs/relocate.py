"""Asks where a run's folder is now."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.client.starting.spec import workspace_folder
from workbench.client.stored.relocating import relocate
from workbench.core.inputs.model_names import checked_url
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.text import Prose

_ABOUT = "If the run's folder was renamed, restored or brought to this machine, say where it is now. No file is moved."
_LABELS = 72


class RelocateDialog(FormDialog):
    def __init__(self, hub: Hub, session: RunSession, parent: QWidget) -> None:
        super().__init__(hub, parent, "Locate the folder", "Use this folder")
        self._run, config = session.run, session.present.state.config
        self._config, servers = config, {model.base_url for model in config.models.all() if model.has_wire} - {None}
        self._url = (servers.pop() or "") if len(servers) == 1 else ""
        self.folder = self._folder("Folder", config.workspace, "")
        self.project = self._folder("Original", config.copy_of or "", "The folder of which that is a copy.")
        self.server = Field("Server", line("", self._url), hint="Where its models are asked.", label_width=_LABELS)
        self.arrange(Prose(_ABOUT, "quiet"), self.folder, self.project, self.server, width=560)
        self.project.setVisible(bool(config.copy_of))
        self.server.setVisible(bool(self._url))
        self.resize(560, self.heightForWidth(560))
        self.folder.setFocus()

    def prepare(self) -> Call:
        existing = partial(workspace_folder, home=self.hub.workbench.home)
        folder = self.folder.read(existing)
        project = None if self.project.text == self._config.copy_of else self.project.optional(existing)
        url = None if self.server.text == self._url else self.server.read(checked_url)
        return partial(relocate, self._run, folder, project=project, base_url=url)

    def _folder(self, label: str, path: str, hint: str) -> Field:
        browse = Button("Browse…", lambda: field.browse("Choose the folder"))
        field: Field = Field(label, line("", path), browse, hint=hint, label_width=_LABELS)
        return field
