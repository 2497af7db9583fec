import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driving import fill
from tests.ui.transcript.stage import opens_a_window
from workbench.ui.arguments.editor import ArgumentEditor
from workbench.ui.widgets.fields import WrongField

pytestmark = opens_a_window
TYPES = {"path": "string", "content": "string", "lines": "integer", "all": "boolean", "tags": "array"}
SCHEMA = {"properties": {name: {"type": kind} for name, kind in TYPES.items()}, "required": ["path", "content"]}


@pytest.fixture
def edit(qtbot):
    def shown(arguments, schema=SCHEMA):
        editor = ArgumentEditor(arguments, schema)
        qtbot.addWidget(editor)
        editor.show()
        return editor

    return shown


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_untouched_arguments_come_back_exactly(edit, schema):
    given = {"path": " a\tb ", "content": "x\r\ny\u00a0\u2028\x1b\n", "lines": None, "all": False, "odd": {"a": [1.0]}}
    assert edit(given, schema).arguments() == given


def test_an_edit_keeps_line_ends_and_outer_spaces(edit):
    editor = edit({"path": "a", "content": "  x\u00a0\r\ny\r\n"})
    QTest.keyClicks(editor.fields["content"].editor, "z")
    QTest.keyClick(editor.fields["all"].editor, Qt.Key.Key_End)
    assert editor.arguments() == {"path": "a", "content": "z  x\u00a0\r\ny\r\n", "all": True}


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("lines", "1.5", "whole number"),
        ("lines", "true", "whole number"),
        ("tags", "[1", "JSON"),
        ("tags", "3", "array"),
    ],
)
def test_a_wrong_value_is_named_by_its_field_and_stays(edit, name, typed, cause):
    editor = edit({"path": "a", "content": ""})
    fill(editor.fields[name], typed)
    with pytest.raises(WrongField, match=cause):
        editor.arguments()
    assert cause in editor.fields[name].error.toPlainText() and editor.fields[name].text == typed
