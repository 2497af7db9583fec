"""Who and what the spend went to."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.core.forecast import PUBLISHED_SHARES, role_shares, usual_unit
from workbench.core.messages import Role
from workbench.core.state import Share, Spend, State
from workbench.core.text import count
from workbench.ui.budget.figures import amount
from workbench.ui.looks import about, compact, money
from workbench.ui.theme import theme
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, discard, row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import SMALL, Elided, Label

PAGE = 8


class _Range(QWidget):
    """A bracket under a bar."""

    def __init__(self, ends: tuple[float, float]) -> None:
        super().__init__()
        self._ends = ends
        self.setFixedHeight(4)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = (round(end * self.width()) for end in self._ends)
        with QPainter(self) as painter:
            for part in (QRectF(low, 0, 1, 4), QRectF(low, 3, high - low, 1), QRectF(high, 0, 1, 4)):
                painter.fillRect(part, theme().text)


class RoleShare(QWidget):
    def __init__(self, role: Role) -> None:
        super().__init__()
        self._role, published = role, PUBLISHED_SHARES.get(role)
        self.share, self.detail, self._bar = Label(bold=True), Elided("", "quiet", SMALL), Bar(6)
        peer = Label(f"published {published[0] * 100:.0f}–{published[1]:.0%}" if published else "", "quiet", SMALL)
        bars = column(self._bar, *([_Range(published)] if published else []), gap=1)
        self.setLayout(column(row(Label(role.capitalize()), self.share, None, peer), bars, self.detail, gap=4))

    def show_state(self, state: State) -> None:
        spend, share = state.spend.get(self._role, Spend()), role_shares(state)[self._role]
        cost = "cost unknown" if spend.unpriced else money(spend)
        self.share.setText(f"{share:.0%}")
        self._bar.fill([(share, self._role)])
        self.detail.setText(
            f"{cost} · {about(spend, compact(spend.usage.total))} tokens · {count(spend.calls, 'call')}"
        )


class _NodeShare(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.amount, self.bar = Elided(scale=SMALL), Label(scale=SMALL), Bar(4)
        self.setLayout(column(row(self.name, self.amount, grow=self.name), self.bar, gap=4))


class NodeShares(QWidget):
    """The dearest first, then what belongs to no node, so that the rows add up."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[_NodeShare] = []
        self._most, self._rows = PAGE, column(gap=6)
        self._state: State | None = None
        self.more = Button("", self._show_more, "link")
        self.setLayout(column(self._rows, row(self.more, None), gap=4))

    def clear(self) -> None:
        self._most = PAGE

    def show_state(self, state: State) -> None:
        self._state, unit, spent, nodes = state, usual_unit(state), state.spent, state.plan.nodes
        shares = sorted(state.spend_by_node.items(), key=lambda item: -getattr(item[1], unit))
        whole = Share(spent.usage.total, spent.priced_nano_usd)
        rest = Share(
            whole.tokens - sum(s.tokens for _, s in shares), whole.nano_usd - sum(s.nano_usd for _, s in shares)
        )
        dearest = shares[: self._most]
        shown = [(f"{key}  {nodes[key].title if key in nodes else '(deleted)'}", share) for key, share in dearest]
        shown.append(("Managing and closing audits", rest))
        while len(self.rows) > len(shown):
            discard(self.rows.pop())
        while len(self.rows) < len(shown):
            self.rows.append(_NodeShare())
            self._rows.addWidget(self.rows[-1])
            self.rows[-1].show()
        for line, (name, share) in zip(self.rows, shown, strict=True):
            line.name.setText(name)
            line.amount.setText(amount(state, share))
            line.bar.fill(
                [(getattr(share, unit) / (getattr(whole, unit) or 1), "quiet" if share is rest else "person")]
            )
        self.more.setText(f"Show more ({len(shares) - self._most:,} left)")
        self.more.setVisible(len(shares) > self._most)

    def _show_more(self) -> None:
        self._most += 4 * PAGE
        if self._state:
            self.show_state(self._state)
