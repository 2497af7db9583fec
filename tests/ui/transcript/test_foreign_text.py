import pytest
from PySide6.QtGui import QDesktopServices

from tests.ui.transcript.stage import opens_a_window, ran, said, turn
from workbench.core import events as e
from workbench.core.messages import Thinking
from workbench.ui.transcript.canvas.blocks import Code, Row
from workbench.ui.transcript.rows.markdown import markdown

HOSTILE = {
    "escapes": "\x1b[31mred\x1b]0;title\x07 \x00 \u202egnp.exe &#x202e; &#27;",
    "one line": "x" * 100_000,
    "many lines": "a\n" * 50_000,
    "brackets": "[" * 50_000,
    "emphasis": "*a **b " * 10_000,
    "quotes": "> " * 5_000 + "deep",
    "lists": "".join(f"{'  ' * depth}- item\n" for depth in range(200)),
    "columns": "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 290,
    "fence": "```python\n" + "'\\" * 50_000,
    "after a fence": "```\na\n```\n" + "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 290,
    "marks": "e" + "\u0301" * 50_000,
}


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: addresses.append(url.toString()))
    return addresses


@pytest.mark.parametrize("name", HOSTILE)
def test_any_text_in_any_row_is_laid_out_bounded_and_printable(stage, name):
    text = HOSTILE[name]
    events = [turn(text), said(text, Thinking(text=text)), ran(text, text, outcome="error", tool=text)]
    events += [e.WorkReported(summary=text, notes=text), e.CheckRetired(check=text, reason=text)]
    for seq in range(2, stage.add(*events, e.FactBroken(fact="f1", text=text, evidence=text)) + 1):
        stage.view.reveal(seq)
        stage.view.expand(seq, True)
        stage.settle()
        texts = stage.view.strip.sheet(seq).texts
        laid_out = "".join(each.shaped.layout.text() for each in texts)
        assert len(laid_out) < 40_000 and len(texts) < 1500
        assert not set(laid_out) & set("\x00\x1b\x07\u202e")


def test_html_stays_text_and_an_image_is_only_named(stage):
    stage.add(said('<b>bold</b> <img src="a.png">\n\n![a cat](cat.png) ![](file:///tmp/a.png)'))
    assert stage.text().split("\n")[2:] == [
        '<b>bold</b> <img src="a.png">',
        "[image not loaded: a cat] ![](file:///tmp/a.png)",
    ]


@opens_a_window
def test_a_link_opens_only_from_a_menu_that_shows_its_address(stage, opened):
    stage.add(said("Read [your bank](https://example.org/a?b&c) now."))
    stage.click("your bank")
    assert opened == []
    stage.choose("Open https://example.org/a?b&&c")
    assert opened == ["https://example.org/a?b&c"]


@pytest.mark.parametrize("address", ["file:///tmp/a", "javascript:x", "ssh://example.org", "a.py", "http://a@b.test"])
def test_any_other_link_is_plain_text(stage, opened, address):
    stage.add(said(f"[this one]({address})"))
    stage.click("this one")
    assert (stage.menu(), opened) == (None, [])
    assert address in stage.text()


def test_a_reply_too_long_to_show_offers_the_whole_and_shows_its_end(stage):
    stage.add(said("word " * 10_000 + "FINIS"))
    assert stage.text().endswith("FINIS")
    assert stage.point("Open the whole text (50,005 characters)").y() > 0


@pytest.mark.parametrize("depth", range(1, 14))
def test_nesting_of_any_depth_loses_no_words(depth):
    lists = "".join(f"{'  ' * level}- level{level}\n" for level in range(depth))
    for text in (lists, f"{'> ' * depth}level{depth - 1}", f"{'> - ' * depth}level{depth - 1}"):
        assert f"level{depth - 1}" in Row(markdown(text)).text()


def test_lists_keep_their_numbers_and_code_its_blank_lines_and_colours():
    blocks = markdown("3. a\n\n4. b\n\n```py\ndef f():\n\n# no heading\n```\n\nafter")
    assert Row(blocks).text() == "3. a\n4. b\ndef f():\n\n# no heading\nafter"
    code = next(block for block in blocks if isinstance(block, Code))
    assert [(span.text, span.ink) for span in code.lines[0].spans][:2] == [("def ", "manager"), ("f", "accent")]
