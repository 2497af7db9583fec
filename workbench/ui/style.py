"""Dresses the application in the theme."""

from dataclasses import fields
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from workbench.resources import resource
from workbench.ui.theme import Theme, theme

_Role = QPalette.ColorRole


def apply_style() -> None:
    """Again after every change of theme."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = _style_sheet(theme())
    if app.styleSheet() == sheet:
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
    # Under a style sheet, widgets would keep the old palette and hear of no change.
    app.setStyleSheet("")
    app.setPalette(palette_of(theme()))
    app.setStyleSheet(sheet)


def palette_of(colors: Theme) -> QPalette:
    palette = QPalette(colors.raised, colors.window)
    for roles, color in (
        ((_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText), colors.text),
        ((_Role.Base, _Role.ToolTipBase), colors.surface),
        ((_Role.AlternateBase,), colors.window),
        ((_Role.Highlight,), colors.highlight),
        ((_Role.Accent, _Role.Link), colors.accent),
        ((_Role.PlaceholderText,), colors.placeholder),
        ((_Role.Mid,), colors.border),
    ):
        for role in roles:
            palette.setColor(role, color)
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colors.faint)
    return palette


def sheet_colors(colors: Theme) -> dict[str, QColor]:
    """By the names that the style sheet uses."""
    named: dict[str, QColor] = {f.name: getattr(colors, f.name) for f in fields(colors) if f.name != "dark"}
    for name in ("good", "bad", "accent"):
        named |= {f"{name}_tint": colors.tint(named[name]), f"{name}_line": colors.tint(named[name], 0.4)}
    return named | {
        "faint": colors.faint,
        "accent_hover": colors.accent.lighter(112) if colors.dark else colors.accent.darker(115),
    }


def _style_sheet(colors: Theme) -> str:
    return Template(resource("themes", "window.qss").read_text(encoding="utf-8")).substitute(
        {name: color.name() for name, color in sheet_colors(colors).items()},
        folder=resource("themes").as_posix(),
        scheme="dark" if colors.dark else "light",
    )
