"""The rules in force, with their scopes. With no run, the user's alone. A change applies at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.describe import Tone
from workbench.client.setup.rules import Rules
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.core.text import visible
from workbench.store.rulebook import PROJECT_FILE
from workbench.store.typed_rules import read_pattern
from workbench.ui.controls.fields import EFFECTS, RULE_FORM, SCOPES, Scope
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.theme import mono_font, ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.fields import Choice, Field, WrongField, line
from workbench.ui.widgets.layout import boxed, column, empty, row, rule
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, code

_NONE = "No rule is in force, so the autonomy decides. Add one above, or choose “Always allow…” at a gate."
_TONES: dict[str, Tone] = {"allow": "good", "ask": "attention", "deny": "bad"}


class RulesPage(QWidget):
    def __init__(self, hub: Hub, run: Run | None) -> None:
        super().__init__()
        self._hub, self._run, self._tasks = hub, run, Tasks(self)
        self._scopes: list[Scope] = list(SCOPES) if run else ["user"]
        self._ignored: list[Rule] = []
        self.effect, self.scope = Choice(map(str.capitalize, EFFECTS)), Choice(SCOPES[key] for key in self._scopes)
        self.effect.setAccessibleName("Effect of the rule")
        self.effect.setMinimumContentsLength(4)
        self.scope.setAccessibleName("Where the rule holds")
        self.pattern = Field("Rule", line("git commit *, or edit_file:docs/"), label_width=0)
        self.pattern.editor.setFont(mono_font())
        self.add = Button("Add", lambda: self._tasks.spawn(self._add()))
        self.pattern.on_enter(self.add.click)
        self.note, self._list, self._would_allow = Prose("", "quiet"), column(gap=6), code("", 8)
        self.trust = Button("Trust the file", lambda: self._start(self._trust_what_is_shown))
        self.distrust = Button(
            f"Stop trusting {PROJECT_FILE}", lambda: self._start(lambda rules: rules.trust(False)), "link"
        )
        asks = Prose(f"The folder's {PROJECT_FILE} allows nothing until you trust it. As it is now, it would:")
        self._offer = boxed(column(asks, self._would_allow, row(self.trust, None), margins=(12, 10, 12, 10)), "callout")
        self._offer.setProperty("wash", "attention")
        entry = row(self.effect, self.pattern, self.scope, self.add, grow=self.pattern)
        for part in (self.effect, self.scope, self.add):
            entry.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        top = column(entry, Prose(RULE_FORM, "quiet", ui_font(SMALL)), gap=4)
        parts = (top, self._offer, rule(), self.note, self._list, row(self.distrust, None))
        self.setLayout(column(Scroller(*parts, gap=12, margins=(20, 16, 20, 8))))
        self._offer.hide()
        self.distrust.hide()
        self._start(lambda _: None)

    async def save(self) -> bool:
        """Adds the rule that was typed, if there is one."""
        return not self.pattern.text or await self._add_typed()

    async def _add(self) -> None:
        await self._add_typed()

    async def _add_typed(self) -> bool:
        try:
            pattern = self.pattern.read(read_pattern)
        except WrongField:
            self.pattern.setFocus()
            return False
        new = Rule(
            effect=EFFECTS[self.effect.currentIndex()], pattern=pattern, scope=self._scopes[self.scope.currentIndex()]
        )
        if added := await self._change(lambda rules: rules.add([new])):
            self.pattern.write("")
        return added

    def _start(self, change: Callable[[Rules], None]) -> None:
        async def perform() -> None:
            await self._change(change)

        self._tasks.spawn(perform())

    def _trust_what_is_shown(self, rules: Rules) -> None:
        if rules.read()[1] != self._ignored:
            raise BadInput(f"{PROJECT_FILE} has changed meanwhile, and was not trusted. Read its rules again.")
        rules.trust()

    async def _change(self, change: Callable[[Rules], None]) -> bool:
        problem = ""
        try:
            await self._hub.call(lambda: change(Rules(self._hub.workbench, run=self._run)))
        except MENDABLE as error:
            problem = str(error)
        try:
            self._show(*await self._hub.call(self._read))
        except MENDABLE as error:
            self.note.say(str(error), "bad")
        if problem:
            self.note.say(problem, "bad")
        return not problem

    def _read(self) -> tuple[list[Rule], list[Rule], bool]:
        workbench, run = self._hub.workbench, self._run
        project = workbench.settings().projects.get(run.state().config.project) if run else None
        return *Rules(workbench, run=run).read(), bool(project and project.trusted is not None)

    def _show(self, in_force: list[Rule], ignored: list[Rule], trusted: bool) -> None:
        self._ignored = ignored
        self._would_allow.say(visible("\n".join(f"allow {each.pattern}" for each in ignored)))
        self._offer.setVisible(bool(ignored))
        self.distrust.setVisible(trusted)
        self.note.say("" if in_force else _NONE, "quiet")
        empty(self._list)
        for each in in_force:
            effect = Label(each.effect.capitalize(), _TONES[each.effect], bold=True)
            effect.setFixedWidth(50)
            pattern = Elided(visible(each.pattern))
            pattern.setFont(mono_font())
            remove = Button("Remove", partial(self._start, partial(Rules.remove, rules=[each])), "link")
            remove.setAccessibleName(f"Remove {each.effect} {each.pattern}")
            self._list.addLayout(row(effect, pattern, Label(SCOPES[each.scope], "quiet"), remove, grow=pattern))
        tab_after(self.trust, self._list)
