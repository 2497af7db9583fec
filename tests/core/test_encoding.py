import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.inputs.encoding import UTF8, WESTERN, decode, detect

TEXT = "café “quoted” costs 5 €\r\nsecond line\n"


@pytest.mark.parametrize(
    "name", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]
)
def test_text_is_read_as_it_was_saved(name):
    assert decode(TEXT.encode(name)) == TEXT


def test_a_big_endian_mark_is_honoured_for_text_with_no_ascii():
    assert decode(codecs.BOM_UTF16_BE + "日本語".encode("utf-16-be")) == "日本語"


@pytest.mark.parametrize(
    "data", [b"\0" * 64, b"a\0", b"\x7fELF\x02\x01\x01\0\0\0", bytes(range(256)), bytes(range(1, 256)), b"\xff\xfe\0"]
)
def test_binary_data_is_no_text(data):
    assert decode(data) is None


def test_one_stray_byte_does_not_turn_utf_8_into_latin_1():
    assert decode("größer ".encode() + b"\xff") == "größer \ufffd"


@pytest.mark.parametrize(
    "text",
    ["café", "£5", "año", "½ cup", "ÄÖÜ", "Il socket aggiunto è chiuso", "\x1b[31mré\x1b[0m", "x\n" * 200_000 + "é"],
    ids=len,
)
def test_windows_1252_is_known_by_a_single_accent(text):
    assert decode(text.encode("cp1252")) == text


def test_a_sample_may_end_inside_a_character():
    assert detect("abcé".encode()[:-1], whole=False) == UTF8
    assert detect("abcé".encode()[:-1]) == WESTERN


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary())
def test_any_text_comes_back_as_the_same_bytes_and_nothing_breaks_decoding(data):
    if encoding := detect(data):
        text = encoding.decode(data[len(encoding.bom) :], "surrogateescape")
        assert encoding.bom + encoding.encode(text, "surrogateescape") == data
    (decode(data) or "").encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("shift_jis", "テストを修正してください。"),
        ("cp932", 'constraints = ["依存関係を追加しないでください。①"]\r\n'),
        ("euc_jp", "失敗しているテストをすべて修正してください。"),
        ("gbk", "请修复所有失败的测试，不要添加依赖。"),
        ("big5", "請修正所有失敗的測試，不要新增相依套件。"),
        ("euc_kr", "실패한 테스트를 모두 수정해 주세요."),
        ("cp1251", "Исправьте все тесты, которые не проходят, и не добавляйте новых зависимостей."),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_a_sentence_in_another_legacy_encoding_is_not_taken_for_windows_1252(name, text):
    assert decode(text.encode(name)) == text
