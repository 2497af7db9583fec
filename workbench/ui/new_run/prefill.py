"""Writes the settings' defaults into the form. What the person has changed stays as they left it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QComboBox

from workbench.client.starting.defaults import LIMIT_KEYS, project_plugins, saved_model
from workbench.core.config import REBUILDABLE
from workbench.core.errors import BadInput
from workbench.store.settings.wording import in_words
from workbench.ui.new_run.form import Form
from workbench.ui.new_run.roles import read_model
from workbench.ui.widgets.fields import Field
from workbench.ui.widgets.numbers import write_usd

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

Control = Field | QCheckBox | QComboBox


class Prefill:
    def __init__(self, form: Form) -> None:
        self._form = form
        self.usual_model = ""  # where the settings name none
        self._usual_cap = form.cap.text
        self._offered: dict[Control, object] = {control: _read(control) for control in self._controls()}
        self._changed: set[Control] = set()
        self._listed: dict[Field, list[str]] = {}

    def is_own(self, control: Control) -> bool:
        """Whether the person has changed it."""
        if _read(control) != self._offered[control]:
            self._changed.add(control)
        return control in self._changed

    def named_models(self) -> dict[str, str]:
        named: dict[str, str] = {}
        for slot, field in {"": self._form.model, **{s: f.model for s, f in self._form.roles.roles.items()}}.items():
            with suppress(BadInput):
                named |= {slot: read_model(field.text)} if self.is_own(field) else {}
        return named

    def fill(self, found: "Effective") -> None:
        form, saved, values = self._form, found.settings, found.values

        def words(*path: str) -> str:
            return in_words(path, values[path]) if found.is_set(*path) and values[path] is not None else ""

        self._offer(form.model, saved.name or self.usual_model)
        cap = write_usd(saved.max_usd) if saved.max_usd else "" if found.is_set("max_usd") else self._usual_cap
        self._offer(form.cap, cap)
        for key, field in self._texts().items():
            self._offer(field, "" if key == "max_rounds" and form.life.standing.isChecked() else words(key))
        for slot, fields in {"": form.roles.all, **form.roles.roles}.items():
            model = fields.saved = saved_model(getattr(saved, slot) if slot else saved)
            self._offer(fields.model, (model.name or "") if slot else "")
            self._offer(fields.server, model.base_url or "")
            self._offer(fields.effort, model.effort or "Default")
        self._offer(form.autonomy.choice, saved.autonomy.capitalize())
        self._offer(form.workflow.choice, saved.workflow.capitalize())
        self._offer(form.copy, saved.work_in_copy)
        self._offer(form.sandbox.no_sandbox, not saved.sandbox)
        self._offer(form.sandbox.no_network, not saved.network)
        for review, box in form.oversight.ticks.items():
            self._offer(box, review in saved.reviews and (saved.workflow != "linear" or review == "result"))
        folders = (name for name in dict.fromkeys((*REBUILDABLE, *saved.rebuildable)) if name not in saved.capture)
        self._offer(form.sandbox.rebuildable, ", ".join(folders))
        self._add(form.rules.checks, saved.checks, form.rules.on_one_line)
        self._add(form.rules.constraints, saved.constraints, form.rules.on_one_line)
        self._add(form.oversight.protect, saved.protect)
        self._add(form.sandbox.writable, saved.writable)
        form.equipment.prefer(project_plugins(found))

    def _texts(self) -> dict[str, Field]:
        form, limits = self._form, self._form.limits
        return {
            "max_rounds": limits.rounds,
            "max_tokens": limits.tokens,
            "max_time": limits.working_time,
            **{LIMIT_KEYS[name]: field for name, field in limits.times.items()},
            "away": form.oversight.away,
            "context_window": form.roles.context,
            "time_zone": form.life.zone,
        }

    def _controls(self) -> list[Control]:
        form, sandbox = self._form, self._form.sandbox
        roles = (form.roles.all, *form.roles.roles.values())
        return [
            *(form.model, form.cap, form.autonomy.choice, form.workflow.choice, form.copy),
            *(sandbox.no_sandbox, sandbox.no_network, sandbox.rebuildable),
            *self._texts().values(),
            *form.oversight.ticks.values(),
            *(fields.model for fields in roles),
            *(fields.server for fields in roles),
            *(fields.effort for fields in roles),
        ]

    def _offer(self, control: Control, value: Any) -> None:
        if self.is_own(control) or value == self._offered[control]:
            return
        if isinstance(control, Field):
            control.write(value)
        elif isinstance(control, QCheckBox):
            control.setChecked(value)
        else:
            control.setCurrentText(value)
        self._offered[control] = _read(control)

    def _add(self, field: Field, items: Sequence[str], shown: Callable[[str], str] = str.strip) -> None:
        """The person's own lines stay, and so does the lack of one that they have removed."""
        old, new = self._listed.get(field, []), [shown(item) for item in items]
        if new != old:
            now, self._listed[field] = field.lines(), new
            kept = [line for line in new if line in now or line not in old]
            field.write("\n".join(dict.fromkeys((*kept, *(line for line in now if line not in old)))))


def _read(control: Control) -> object:
    if isinstance(control, Field):
        return control.text
    return control.isChecked() if isinstance(control, QCheckBox) else control.currentText()
