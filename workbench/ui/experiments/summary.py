"""What an experiment adds up to: the table, the charts, and the tasks that were left out."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.core.messages import ROLES
from workbench.core.text import count
from workbench.evaluate.experiments.figures import METHOD, Figures
from workbench.evaluate.experiments.model import Experiment, dollars
from workbench.ui.experiments.charts import Bars, Dot, Scatter, Strip
from workbench.ui.experiments.table import FiguresTable
from workbench.ui.experiments.words import arm_names, interval, percent, shares
from workbench.ui.looks import compact
from workbench.ui.theme import ui_font
from workbench.ui.widgets.chart import round_step
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.marks import Glyph, Ink
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, caption


class SummaryTab(Scroller):
    def __init__(self) -> None:
        table, cards = FiguresTable(), QGridLayout()
        skipped, heading = Prose(), caption("")
        left_out = boxed(column(heading, skipped, gap=6, margins=(14, 10, 14, 10)), "card")
        super().__init__(table, cards, Prose(METHOD, "quiet", ui_font(SMALL)), left_out, margins=(16, 12, 16, 12))
        self.setAccessibleName("Summary")
        self.table, self.skipped, self._skipped_heading, self._left_out = table, skipped, heading, left_out
        self.rates, self.lies = Bars("Pass rate"), Bars("False completions")
        self.costs, self.roles = Scatter("Cost against pass rate"), Bars("Role shares")
        self._unit = _aside("")
        key = [part for role in ROLES for part in (Glyph("dot", role, 20), Label(role, "quiet", SMALL))]
        cards.setSpacing(8)
        charts: tuple[tuple[QWidget, Part], ...] = (
            (self.rates, _aside("with its 95% interval")),
            (self.lies, _aside("of the times that it said done")),
            (self.costs, self._unit),
            (self.roles, row(*key, gap=1)),
        )
        for place, (chart, note) in enumerate(charts):
            cards.addWidget(_card(chart, note), *divmod(place, 2))
            cards.setColumnStretch(place % 2, 1)

    def present(self, experiment: Experiment, arms: Sequence[Figures]) -> None:
        named = list(zip(arm_names([(arm.workflow, arm.model) for arm in arms]), arms, strict=True))
        self.table.present(arms)
        self.rates.draw([_rate(*each) for each in named])
        self.lies.draw([_lies(*each) for each in named])
        self.roles.draw([_roles(*each) for each in named])
        self._draw_costs([(name, arm) for name, arm in named if arm.judged and (arm.tokens or arm.usd)])
        by_reason: dict[str, list[str]] = {}
        for each in experiment.skipped:
            by_reason.setdefault(each.why, []).append(each.task)
        self._skipped_heading.setText(f"{count(len(experiment.skipped), 'task')} skipped")
        self.skipped.say("\n".join(f"{', '.join(tasks)}: {why}" for why, tasks in by_reason.items()))
        self._left_out.setVisible(bool(by_reason))

    def _draw_costs(self, named: list[tuple[str, Figures]]) -> None:
        """Tokens stand in for money where a price is unknown, or all is free."""
        costs = [arm.usd for _, arm in named]
        priced = None not in costs and any(costs)

        def amount(value: float) -> str:
            return dollars(value) if priced else compact(round(value))

        unit, dots = "a trial" if priced else "tokens a trial", []
        for name, arm in named:
            each = ((arm.usd or 0) if priced else arm.tokens) / (arm.trials - arm.unfinished)
            spoken = f"{amount(each)} {unit}, {percent(arm.pass_rate)} passed"
            dots.append(Dot(name, each, arm.pass_rate or 0, (arm.low or 0, arm.high or 0), spoken))
        step = round_step(max((dot.x for dot in dots), default=0) / 4 or 1)
        ticks = [step * place for place in range(int(max((dot.x for dot in dots), default=0) / step) + 2)]
        self.costs.draw(dots, [(tick, amount(tick) if dots else "") for tick in ticks])
        self._unit.setText("in dollars a trial" if priced else "in tokens a trial")


def _aside(text: str) -> Elided:
    return Elided(text, "quiet", SMALL)


def _card(chart: QWidget, note: Part) -> QWidget:
    head = row(caption(chart.accessibleName()), None, note)
    return boxed(column(head, chart, margins=(14, 10, 14, 6), grow=chart), "card")


def _rate(name: str, arm: Figures) -> Strip:
    if arm.pass_rate is None:
        return Strip(name, (), percent(None), spoken="no result yet")
    spoken = f"{percent(arm.pass_rate)}, interval {interval(arm)}"
    return Strip(name, ((arm.pass_rate, "person", ""),), percent(arm.pass_rate), (arm.low or 0, arm.high or 0), spoken)


def _lies(name: str, arm: Figures) -> Strip:
    if arm.judged and not arm.claims_known:
        return Strip(name, (), "unknown", spoken="unknown")
    if not arm.said_done:
        return Strip(name, (), percent(None), spoken="it has not said done")
    value = f"{arm.false_completions:,} of {arm.said_done:,}"
    return Strip(name, ((arm.false_completions / arm.said_done, "attention", ""),), value, spoken=value)


def _roles(name: str, arm: Figures) -> Strip:
    inks: dict[str, Ink] = {role: role for role in ROLES}
    roles = [role for role in dict.fromkeys((*ROLES, *arm.role_shares)) if arm.role_shares.get(role)]
    parts = tuple((arm.role_shares[role], inks.get(role, "quiet"), percent(arm.role_shares[role])) for role in roles)
    return Strip(name, parts, spoken=shares(arm))
