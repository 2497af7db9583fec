"""The window's colours and fonts. Read them when painting, so that a change of theme needs only a repaint."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication

from workbench.resources import resource

if TYPE_CHECKING:
    from workbench.client.describe import Tone
    from workbench.core.messages import Role

_MONO_FAMILIES = ("JetBrains Mono", "SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono")
_chosen_dark: bool | None = None
# The type scale, in shares of the system's size.
TINY, SMALL, LEAD, TITLE, DISPLAY = 0.86, 0.92, 1.1, 1.2, 2.0


@dataclass(frozen=True)
class Theme:
    """Every text colour meets WCAG AA on every background: see tests/ui/test_contrast.py."""

    dark: bool
    window: QColor  # toolbar and side panels
    surface: QColor  # what is read: transcript, cards, fields
    raised: QColor
    border: QColor  # between areas
    outline: QColor  # of a control
    text: QColor
    muted: QColor
    placeholder: QColor  # only in fields
    accent: QColor
    selection: QColor  # a background; the text on it keeps its colour
    highlight: QColor  # behind selected text
    found: QColor  # behind the words that a search found
    good: QColor
    bad: QColor
    attention: QColor
    attention_wash: QColor  # a tint of so dark an amber would be mud
    attention_line: QColor
    claim: QColor
    manager: QColor
    executor: QColor
    auditor: QColor
    code_background: QColor
    diff_added: QColor  # backgrounds
    diff_removed: QColor
    past: QColor  # translucent, over everything

    @property
    def faint(self) -> QColor:
        """For what is disabled."""
        return self.tint(self.muted, 0.62)

    def tone(self, tone: "Tone") -> QColor:
        return {
            "heading": self.text,
            "plain": self.text,
            "quiet": self.muted,
            "claim": self.claim,
            "good": self.good,
            "bad": self.bad,
            "attention": self.attention,
            "person": self.accent,
        }[tone]

    def role(self, role: "Role") -> QColor:
        return {"manager": self.manager, "executor": self.executor, "auditor": self.auditor}[role]

    def tint(self, color: QColor, share: float = 0.09) -> QColor:
        """The surface with a little of `color` in it."""
        base = self.surface
        pairs = ((color.red(), base.red()), (color.green(), base.green()), (color.blue(), base.blue()))
        return QColor(*(round(own * share + under * (1 - share)) for own, under in pairs))


def theme() -> Theme:
    if _chosen_dark is not None:
        return load_theme(_chosen_dark)
    return load_theme(QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)


def choose_dark(dark: bool | None) -> None:
    """None follows the system. `style.apply_style` then shows the choice."""
    global _chosen_dark
    _chosen_dark = dark


@cache
def load_theme(dark: bool) -> Theme:
    colors = tomllib.loads(resource("themes", "dark.toml" if dark else "light.toml").read_text(encoding="utf-8"))
    return Theme(dark=dark, **{name: QColor(value) for name, value in colors.items()})


def faded(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


def mono_font() -> QFont:
    font = QFont(_mono_family())
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QGuiApplication.font().pointSizeF() * 0.94)
    font.setFeature(QFont.Tag("calt"), 0)  # code is shown as it is written: != stays two characters
    return font


def ui_font(scale: float = 1.0, *, bold: bool = False) -> QFont:
    font = QGuiApplication.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@cache
def _mono_family() -> str:
    installed = (family for family in _MONO_FAMILIES if QFontDatabase.hasFamily(family))
    return next(installed, QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
