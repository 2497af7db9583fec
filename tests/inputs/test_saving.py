import os
import re

import pytest

from tests.inputs.readers import READERS
from workbench.core.errors import BadInput

each_reader = pytest.mark.parametrize("reader", READERS.values(), ids=READERS)


@each_reader
def test_a_file_gives_the_same_however_it_was_saved(reader, tmp_path):
    text = reader.sample.replace("^", "")
    forms = {name: text.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")}
    forms |= {repr(end): text.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n")}
    forms["blank lines around"] = f"\n \n{text}\n \n".encode()
    forms["another case"] = re.sub(r'\^([^"\s]+)', lambda word: word[1].swapcase(), reader.sample).encode()
    read = {name: reader.read(str(reader.save(tmp_path, data))) for name, data in forms.items()}
    assert read == dict.fromkeys(forms, reader.value)


@each_reader
def test_a_file_is_found_under_a_pasted_path_with_spaces_accents_and_a_tilde(reader, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    reader.save(tmp_path / "mes tâches", reader.sample.replace("^", "").encode())
    assert reader.read(f'"~/mes tâches/{reader.name}"') == reader.value


@each_reader
def test_a_huge_file_and_a_pipe_that_nobody_writes_are_refused(reader, tmp_path):
    os.truncate(file := reader.save(tmp_path, b""), 2**30)
    with pytest.raises(BadInput, match="larger than the limit of"):
        reader.read(str(file))
    file.unlink()
    os.mkfifo(file)
    with pytest.raises(BadInput, match=re.escape(reader.name)):
        reader.read(str(file))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("mcp", '"café": {', '"café": {}, "café": {', "'café' is given twice"),
        ("mcp", '"2m"', '"1:30"', "startSeconds.*Write 1h30m or 1m30s"),
        ("mcp", '{"mcpServers"', '```json\n{"mcpServers"', "line 1, column 1.*remove the lines of ```"),
        ("skill", "name: cut", "name: cut\n" + "a: b\n" * 7000, "longer than the limit of 32,000"),
        ("skill", "---\nTag", "a: b: c\n---\nTag", "SKILL.md, line 4: this is not valid YAML"),
        ("scenario", "4 Jan 2027", "04/01/2027", "ambiguous. Write 2027-01-04T00:00:00 or 2027-04-01"),
        ("scenario", "days = 3", "days =\xa03", "line 3, column 7.*no-break space"),
        ("scenario", "times = 2", 'burst = "900k"', "1,000,000 events at most"),
        ("calendar", "Berlin", "Berln", "Café.*no time zone 'Europe/Berln'"),
        ("calendar", "FREQ=WEEKLY", "every week", "'RRULE:every week' cannot be read"),
        ("calendar", "WEEKLY", "DAILY;BYMONTH=2;BYMONTHDAY=30", "never comes"),
        ("calendar", "END:VCALENDAR", "END:VCALENDAR\nBEGIN:VCALENDAR", "cut short"),
        ("calendar", "DURATION", "X:\n" * 100_000 + "DURATION", "limit of 100,000 lines"),
        ("memory", '"Tea"', "[" * 200 + "]" * 200, "line 2: the JSON is nested more than 100"),
        ("task", "public", "pubic", "agent.network_mode: Input should be 'public'"),
    ],
    ids=lambda value: value[:16],
)
def test_what_is_ambiguous_or_past_a_limit_is_refused_with_the_cause(name, old, new, cause, tmp_path):
    reader = READERS[name]
    with pytest.raises(BadInput, match=cause):
        reader.read(str(reader.save(tmp_path, reader.sample.replace("^", "").replace(old, new).encode())))
