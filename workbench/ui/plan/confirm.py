"""Dialogs that edit the plan. None applies an edit before the person has seen what it would undo."""

from PySide6.QtWidgets import QWidget

from workbench.core.plan import Plan
from workbench.core.plan_edits import DropNode, PlanEdit
from workbench.core.steering.corrections import Impact
from workbench.core.text import one_line
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.text import Label, Prose

_NAMED = 5


def harms(impact: Impact) -> set[tuple[str, str]]:
    interrupted = {("interrupts", impact.interrupts)} if impact.interrupts else set()
    return {("stale", node) for node in impact.stale} | interrupted


def harm_words(impact: Impact, plan: Plan) -> str:
    def named(key: str) -> str:
        return f"{key} “{one_line(plan.nodes[key].title, 60)}”" if key in plan.nodes else key

    lines = [f"It interrupts the contract in progress, for {named(impact.interrupts)}."] if impact.interrupts else []
    lines += [f"The verdict on {named(key)} will no longer count." for key in impact.stale[:_NAMED]]
    if rest := impact.stale[_NAMED:]:
        lines.append(f"Nor will those on {', '.join(rest)}.")
    return "\n".join(lines)


class EditDialog(FormDialog):
    node_id = ""  # that it edits, if any

    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, plan: Plan, title: str, verb: str) -> None:
        super().__init__(hub, parent, title, verb)
        self.session, self.base, self._verb = session, plan, verb
        self.applied: Impact | None = None
        self._known: set[tuple[str, str]] = set()
        self._news: Impact | None = None
        self._present = plan  # as the last attempt left it; the session may lag

    def edit(self) -> PlanEdit | None:
        """None: nothing was changed."""
        raise NotImplementedError

    def warn(self, impact: Impact) -> None:
        self._known = harms(impact)
        self.caution.say(harm_words(impact, self._present))
        self.confirm.setText(f"{self._verb} anyway")

    def prepare(self) -> Call:
        edit, run, base = self.edit(), self.session.run, self.base.revision
        self._news = None

        def apply() -> None:
            if edit is None:
                return
            try:
                # Asked again each time, since the run goes on while the person reads.
                impact = run.preview_plan_edit(edit, base_revision=base)
                if harms(impact) - self._known:
                    self._news = impact
                else:
                    self.applied = run.edit_plan(edit, base_revision=base)
            finally:
                self._present = run.state().plan

        return apply

    def settle(self, problem: str) -> None:
        if self._news:
            self.warn(self._news)
        elif problem and (changes := self._catch_up()):
            self.problem.say(f"{changes}\nNothing of yours is lost. {self._verb} again to apply it over that.")
        else:
            super().settle(problem)

    def _catch_up(self) -> str:
        """What somebody else did to the node meanwhile. Once that is shown, the edit may go over it."""
        key, plan = self.node_id, self._present
        was, now = self.base.nodes.get(key), plan.nodes.get(key)
        if not was or not now or now.edited <= self.base.revision:
            return ""
        self.base = plan
        lines = [f"{key} was changed while you were editing it."]
        if now.title != was.title:
            lines.append(f"Its title is now: {now.title}")
        if now.criteria != was.criteria:
            criteria = (f"{each.text} (check: {each.check})" if each.check else each.text for each in now.criteria)
            lines.append(f"Its criteria are now: {'; '.join(criteria) or 'none'}")
        if now.after != was.after:
            lines.append(f"It now comes after: {', '.join(now.after) or 'nothing'}")
        return "\n".join(lines)


class ConfirmEdit(EditDialog):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, plan: Plan, impact: Impact) -> None:
        self._edit = impact.edits[0]
        verb = self._edit.op.capitalize()
        self.node_id = getattr(self._edit, "node", "")
        super().__init__(hub, parent, session, plan, f"{verb} {self.node_id or 'your last edit'}?", verb)
        self.warn(impact)
        self.arrange(Prose(plan.nodes[self.node_id].title if self.node_id else "", most_lines=4))

    def edit(self) -> PlanEdit:
        return self._edit


class SkipDialog(EditDialog):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, node_id: str) -> None:
        super().__init__(hub, parent, session, session.state.plan, f"Skip {node_id}", "Skip")
        self.node_id, self.reason = node_id, Field("Reason", line("Optional"), label_width=0)
        effect = "It is dropped, with its checks and all under it. The closing audit and the result show your reason."
        title = Prose(self.base.nodes[node_id].title, most_lines=4)
        self.arrange(title, Prose(effect, "quiet"), column(Label("Reason"), self.reason, gap=4))
        self.reason.setFocus()

    def edit(self) -> PlanEdit:
        return DropNode(node=self.node_id, reason=self.reason.text)
