"""WCAG AA in both themes: 4.5 to 1 for text, 3 to 1 for focus rings and the borders of controls.

Icons are drawn in the colours of text. What is disabled is exempt.
"""

import re
from typing import get_args

import pytest
from PySide6.QtGui import QColor, QPalette

from workbench.resources import resource
from workbench.ui.style import palette_of, sheet_colors
from workbench.ui.theme import load_theme
from workbench.ui.transcript.canvas.blocks import Ink

INKS = ("text", "muted", "accent", "good", "bad", "attention", "claim", "manager", "executor", "auditor")
AREAS = ("window", "surface", "raised", "selection", "good_tint", "bad_tint", "accent_tint", "attention_wash")
BANDS = ("code_background", "diff_added", "diff_removed")
Role = QPalette.ColorRole


@pytest.fixture(params=["light", "dark"])
def theme(request):
    return load_theme(request.param == "dark")


def contrast(*colors):
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


def over(under, color, opacity):
    pairs = zip(color.getRgb()[:3], under.getRgb()[:3], strict=True)
    return QColor(*(round(own * opacity + other * (1 - opacity)) for own, other in pairs))


def named(theme, *names):
    return {name: sheet_colors(theme)[name] for name in names}


def too_faint(inks, grounds, least=4.5):
    ratios = {(ink, ground): contrast(inks[ink], grounds[ground]) for ink in inks for ground in grounds}
    return [f"{ink} on {ground}: {ratio:.2f}" for (ink, ground), ratio in ratios.items() if ratio < least]


def grounds_of(theme):
    grounds = named(theme, *AREAS, *BANDS, "highlight", "found")
    for name, color in named(theme, *INKS[1:]).items():
        card = theme.tint(color, 0.05)
        grounds[f"a tag or cell in {name}"] = theme.tint(color, 0.12)
        grounds[f"a chip on a card in {name}"] = over(card, theme.muted, 0.14)
        grounds[f"a hovered line on a card in {name}"] = over(card, theme.muted, 0.1)
    return grounds


def test_every_colour_of_text_and_syntax_can_be_read_on_every_area_wash_diff_and_selection(theme):
    assert set(get_args(Ink)) <= set(INKS)
    assert too_faint(named(theme, *INKS), grounds_of(theme)) == []


def test_they_can_be_read_through_the_tint_of_the_past(theme):
    def tinted(colors):
        return {name: over(color, theme.past, theme.past.alphaF()) for name, color in colors.items()}

    assert too_faint(tinted(named(theme, *INKS)), tinted(grounds_of(theme))) == []


def test_a_placeholder_can_be_read_and_is_much_fainter_than_a_value(theme):
    assert 4.5 <= contrast(theme.placeholder, theme.surface) < contrast(theme.text, theme.surface) / 2


def test_the_label_of_a_filled_button_can_be_read(theme):
    assert too_faint(named(theme, "surface"), named(theme, "accent", "accent_hover", "bad")) == []


def test_borders_of_controls_and_focus_rings_stand_out_wherever_a_control_is(theme):
    assert too_faint(named(theme, "outline", "accent", "bad", "text"), named(theme, *AREAS), 3) == []


def test_what_qt_draws_from_the_palette_can_be_read(theme):
    palette = palette_of(theme)
    inks = (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText, Role.HighlightedText, Role.Link)
    grounds = (Role.Window, Role.Base, Role.AlternateBase, Role.Button, Role.ToolTipBase, Role.Highlight)
    assert too_faint(*({role.name: palette.color(role) for role in roles} for roles in (inks, grounds))) == []


def test_the_style_sheet_uses_no_colour_that_is_not_checked_here():
    sheet = resource("themes", "window.qss").read_text(encoding="utf-8")
    rules = [line for line in sheet.splitlines() if ":disabled" not in line and "::handle" not in line]
    text = "\n".join(line for line in rules if "separator" not in line and '"rule"' not in line)
    assert not re.search(r"#[0-9a-fA-F]{3}|rgba?\(", sheet)
    assert set(re.findall(r"[ {]color: \$(\w+)", text)) <= {*INKS, "surface"}
    assert set(re.findall(r"background(?:-color)?: \$(\w+)", text)) <= {*AREAS, *BANDS, "accent", "accent_hover", "bad"}
