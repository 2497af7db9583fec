"""The rules that bear on a run, on a project, or on all of the user's runs."""

from collections.abc import Sequence
from pathlib import Path

from workbench.client.run import Run
from workbench.client.starting.spec import workspace_folder
from workbench.client.workbench import Workbench
from workbench.core.commands import Attend, Configure
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.store.rulebook import Rulebook
from workbench.store.typed_rules import read_pattern


class Rules:
    """Each rule goes where its `scope` says. Live runs take a change up before their next action."""

    def __init__(self, workbench: Workbench, *, run: Run | None = None, project: str | Path | None = None) -> None:
        self._workbench, self._run = workbench, run
        folder = run.state().config.project if run else project and workspace_folder(project, workbench.home)
        self._book = Rulebook(workbench.home, folder)

    def read(self) -> tuple[list[Rule], list[Rule]]:
        """Those in force, and those of the workspace's file that are ignored until it is trusted."""
        state = self._run.state() if self._run else None
        outside = self._book.read(state.outside_rules if state else None)
        own = state.config.rules if state else ()
        ignored = [rule for rule in outside.unvetted if rule.effect == "allow"]
        return [*own, *outside.rules, *(rule for rule in outside.unvetted if rule not in ignored)], ignored

    def add(self, rules: Sequence[Rule]) -> None:
        self._change(rules, adding=True)

    def remove(self, rules: Sequence[Rule]) -> None:
        self._change(rules, adding=False)

    def trust(self, trusted: bool = True) -> None:
        self._workbench.link.refuse_agents()
        (self._book.trust if trusted else self._book.distrust)()
        look_at_gates_again(self._workbench)

    def _change(self, rules: Sequence[Rule], *, adding: bool) -> None:
        self._workbench.link.refuse_agents()
        if own := tuple(Rule(effect=r.effect, pattern=read_pattern(r.pattern)) for r in rules if r.scope == "run"):
            if self._run is None:
                raise BadInput("A run's rule needs a run.")
            self._run.send(Configure(add_rules=own) if adding else Configure(remove_rules=own))
        for rule in rules:
            if rule.scope != "run":
                (self._book.add if adding else self._book.remove)(rule.scope, [rule])
        if len(own) < len(rules):
            look_at_gates_again(self._workbench)


def look_at_gates_again(workbench: Workbench) -> None:
    for summary in workbench.inbox():
        if summary.reason == "gate":
            run = workbench.run(summary.id)
            run.send(Attend())
            run.close()
