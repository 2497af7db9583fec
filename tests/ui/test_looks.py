import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment

from workbench.resources import resource
from workbench.ui.actions import entries
from workbench.ui.icons import icon
from workbench.ui.looks import compact
from workbench.ui.theme import load_theme
from workbench.ui.widgets.text import Elided, Prose

INKS = ("text", "muted", "accent", "good", "bad", "attention", "claim", "manager", "executor", "auditor")
GROUNDS = ("window", "surface", "raised", "selection", "code_background", "diff_added", "diff_removed")


def contrast(*colors):
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("dark", [False, True])
def test_every_text_colour_meets_wcag_aa_on_every_background(dark):
    theme = load_theme(dark)
    grounds = {name: getattr(theme, name) for name in GROUNDS}
    grounds |= {f"tint of {name}": theme.tint(getattr(theme, name)) for name in INKS[2:]}
    assert [(ink, name) for ink in INKS for name in grounds if contrast(getattr(theme, ink), grounds[name]) < 4.5] == []


def test_every_icon_draws_something():
    for file in resource("icons").glob("*.svg"):
        image = icon(file.stem).pixmap(16).toImage()
        assert any(image.pixelColor(x, y).alpha() for x in range(16) for y in range(16)), file.name


def test_no_two_actions_share_a_shortcut():
    keys = [entry.keys for entry in entries() if entry.keys]
    assert len(keys) == len(set(keys))


def test_markup_is_shown_as_it_is_in_labels_prose_and_tooltips():
    text = '<img src="picture.png"><b>bold</b> &amp;'
    label = Elided(text)
    assert (label.text(), label.textFormat()) == (text, Qt.TextFormat.PlainText)
    assert QTextDocumentFragment.fromHtml(label.toolTip()).toPlainText() == text
    assert Prose(f"\x1b[31m{text}").toPlainText() == text


def test_a_word_longer_than_the_line_wraps():
    prose = Prose("x" * 300)
    assert prose.heightForWidth(200) > 5 * prose.heightForWidth(20_000)


def test_large_numbers_are_shortened():
    numbers = (0, 999, 1000, 10_049, 999_949, 999_950, 1_050_000)
    assert list(map(compact, numbers)) == ["0", "999", "1k", "10k", "999.9k", "1M", "1.05M"]
