import pytest

from workbench.workspace.running.output import Capture, Log

KEY = "KEY-ABCDEFGHIJKLMNOP"


@pytest.mark.parametrize("padding", range(0, 64, 3))
def test_no_part_of_a_key_survives_at_the_edges_of_what_is_kept(padding):
    capture = Capture(limit=100)
    for byte in f"{'.' * padding}{KEY}{'.' * 200}{KEY}{'.' * padding}".encode():
        capture.add(bytes([byte]))
    text = capture.text([KEY])
    assert "bytes not kept" in text and not set(KEY) & set(text)


def test_output_within_the_limit_is_whole_even_when_a_character_spans_the_halves():
    capture = Capture(limit=10)
    capture.add("abcdéfgh".encode())
    assert capture.text([]) == "abcdéfgh"


def test_a_log_read_byte_by_byte_splits_neither_a_key_nor_a_character():
    log, position, text = Log(), 0, ""
    for byte in f"é {KEY} KEY-A".encode():
        log.add(bytes([byte]))
        new, position = log.since(position, [KEY], final=False)
        text += new
    assert text == "é [key hidden] "
    assert log.since(position, [KEY], final=True) == ("KEY-A", log.end)


def test_a_log_keeps_the_newest_bytes_and_says_what_it_lost():
    log = Log(limit=10)
    log.add(f"old {KEY} new".encode())
    assert log.since(0, [KEY], final=True) == ("[… 18 earlier bytes not kept …]\n new", 28)
