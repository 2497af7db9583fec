import os
import unicodedata

import pytest

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_json, parse_toml, parse_yaml
from workbench.store.input_files import KB, Missing, read_text, typed_path


def test_a_path_is_found_however_it_was_pasted(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    file = tmp_path / unicodedata.normalize("NFD", "my tâche.md")
    file.touch()
    for given in ("~/my tâche.md", f'"{file}"', f" '{file}' \n", "“~/my tâche.md”", file.as_uri()):
        assert typed_path(given).samefile(file), given


def test_a_name_that_really_has_quotation_marks_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "'a'").write_text("quoted")
    (tmp_path / "a").write_text("bare")
    assert read_text("'a'", KB) == "quoted"


def test_what_is_no_small_text_file_is_refused_with_the_cause(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "large").write_text("a" * (KB + 1))
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    causes = {"fifo": "not a regular file", "large": "limit of 1 KB", "binary": "not a text file", ".": "a folder"}
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            read_text(tmp_path / name, KB)
    with pytest.raises(Missing, match="No such file"):
        read_text(tmp_path / "none", KB)


def test_a_pipe_is_read_to_the_limit_and_never_waited_for(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert read_text(tmp_path / "fifo", KB, pipe=True) == ""
    with pytest.raises(BadInput, match="limit of 1 KB"):
        read_text("/dev/zero", KB, pipe=True)


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_json, '{\n"a": }', "f, line 2, column 6: this is not valid JSON"),
        (parse_json, "{“a”: 1}", "straight"),
        (parse_json, r'{"a": "C:\Users"}', "backslash stands alone"),
        (parse_json, '{"a": [1,\n]}', "line 2, column 1: .*no comma may follow"),
        (parse_json, "{// why\n}", "no comments"),
        (parse_json, "[" * 101 + "]" * 101, "nested more than 100"),
        (parse_json, "[" * 10**6, "nested more than 100"),
        (parse_json, "9" * 10**5, "too many digits"),
        (parse_toml, "a = 1\nb = \n", "f, line 2, column 5: this is not valid TOML"),
        (parse_toml, 'a = 1\nb = """', "f, line 2: this is not valid TOML"),
        (parse_toml, "[agent]\ntimeout_sec = 90m  # long", 'between quotation marks: "90m"'),
        (parse_toml, "a = { input = $3.50, output = 1 }", r'between quotation marks: "\$3.50"'),
        (parse_toml, r'a = "C:\Users"', "single quotation marks"),
        (parse_toml, "a = " + "[" * 10**5, "nested more than 100"),
        (parse_toml, "a." * 10**5 + "a = 1", "nested more than 100"),
        (parse_toml, "a = {" + "'a' . " * 10**5 + "a = 1}", "nested more than 100"),
        (parse_toml, "a = 0x" + "f" * 10**4, "too many digits"),
        (parse_yaml, "a: b\nc: d: e", "f, line 2: this is not valid YAML"),
        (parse_yaml, "- " * 5000, "nested more than 100"),
        (parse_yaml, "a: &a [*a]", "not valid YAML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_broken_or_bottomless_document_is_refused_with_the_place(parse, text, cause):
    with pytest.raises(BadInput, match=cause):
        parse(text, "f")


def test_aliases_in_yaml_are_not_multiplied_out():
    text = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    assert parse_yaml(text, "f")["a1"] == [["x"], ["x"]]
