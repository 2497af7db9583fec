"""Adding and removing one of your MCP servers, and trusting a file that names some."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.client.setup.mcp import McpServers, ServerReport
from workbench.core.errors import BadInput
from workbench.core.inputs.command_lines import split_command
from workbench.core.messages import Json
from workbench.core.text import visible
from workbench.ui.hub import Hub
from workbench.ui.theme import mono_font
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.fields import Choice, Field, line, lines
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.text import Elided, Prose, code

_ROLES = {"Executor and auditor": None, "Executor": ["executor"], "Auditor": ["auditor"]}
_PAIRS = "One a line: NAME=VALUE for a command, NAME: VALUE for a URL.\nWrite a secret as ${VARIABLE}."
_PIECE = 4000  # one `code` block shortens what is much longer, and nothing may be left out of what is trusted


class AddServer(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(hub, parent, "Add an MCP server", "Add")
        self.name = Field("Name", line("Such as: tracker"))
        self.target = Field("Command or URL", line("A command with its arguments, or https://…"))
        self.target.editor.setFont(mono_font())
        self.pairs = Field("Variables, headers", lines("Such as: TOKEN=${TRACKER_TOKEN}", 2, mono=True), hint=_PAIRS)
        looking = "Globs of tools that only look, though the server does not say so."
        self.read_only = Field("Read-only tools", line("Such as: get_* list_*"), hint=looking)
        self.roles = Field("For", Choice(_ROLES))
        self.arrange(self.name, self.target, self.pairs, self.read_only, self.roles, width=640)
        self.name.setFocus()

    def prepare(self) -> Call:
        if not (name := self.name.text):
            raise self.name.refuse("Give it a name.")
        entry = self.target.read(_target)
        key, sign = ("headers", ":") if "url" in entry else ("env", "=")
        entry[key] = dict(self.pairs.each(partial(_pair, sign)))
        entry |= {"readOnly": self.read_only.text.replace(",", " ").split(), "roles": _ROLES[self.roles.text]}
        return lambda: McpServers(self.hub.workbench).add(name, {key: value for key, value in entry.items() if value})


class RemoveServer(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, report: ServerReport) -> None:
        super().__init__(hub, parent, "Remove this MCP server?", "Remove", "danger")
        self._name = report.name
        effect = Prose(f"The entry of {report.name} is deleted, with its variables and headers.")
        self.arrange(effect, code(visible(report.runs), 6))

    def prepare(self) -> Call:
        return lambda: McpServers(self.hub.workbench).remove(self._name)


class TrustFile(FormDialog):
    def __init__(
        self, hub: Hub, parent: QWidget, servers: Callable[[], McpServers], reports: Sequence[ServerReport]
    ) -> None:
        super().__init__(hub, parent, "Trust this file's servers?", "Trust them")
        self._servers, self._file, self._digest = servers, reports[0].file, reports[0].digest
        self.cancel.setDefault(True)
        listed: list[QWidget] = []
        for report in reports:
            runs = visible(report.runs)
            listed += [
                Elided(report.name, bold=True),
                *(code(runs[at : at + _PIECE]) for at in range(0, len(runs), _PIECE)),
            ]
        self.caution.say(
            "They start outside the sandbox, with your rights. After any change, the file must be trusted again."
        )
        self.arrange(Prose(f"{self._file} would start:"), Fitted(boxed(column(*listed, gap=4)), 320), width=620)

    def prepare(self) -> Call:
        return lambda: self._servers().trust(self._file, digest=self._digest)


def _target(text: str) -> Json:
    if text.lower().startswith(("http://", "https://")):
        return {"type": "http", "url": text}
    words = [os.path.expanduser(word) for word in split_command(text, backslashes=os.sep == "\\")]
    if not words:
        raise BadInput("Give the command that starts it, or its URL.")
    return {"command": words[0], "args": words[1:]}


def _pair(sign: str, text: str) -> tuple[str, str]:
    name, found, value = text.partition(sign)
    if not found or not name.strip():
        raise BadInput(f"Write each line as NAME{sign}VALUE.")
    return name.strip(), value.strip()
