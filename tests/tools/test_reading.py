import io
import os
import random
import re
import tracemalloc

import pytest
from PIL import Image

from tests.support.systems import needs_any_name, needs_pipes
from tests.tools.desk import KEY, Desk
from workbench.tools.images import MOST_BYTES
from workbench.tools.reading import PAGE


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
async def test_text_comes_back_plain_whatever_its_encoding(desk, encoding):
    desk.put("a", "café\r\n\tthé\x1b".encode(encoding))
    assert await desk.text("read_file", path="a") == "café\n\tthé␛"


async def test_a_range_says_where_it_is(desk):
    desk.put("a", "1\n2\n3\n4")
    assert await desk.text("read_file", path="a", start=2, lines=2) == (
        "2\n3\n[Lines 2-3. There is more: read on with start=4.]"
    )
    assert await desk.text("read_file", path="a", start=4) == "4\n[Lines 4-4, the last.]"
    assert await desk.text("read_file", path="a", start=5) == "There is no line 5: it has 4 lines."


async def test_reading_on_as_told_gives_the_whole_file_in_bounded_pages(desk):
    content = "".join(f"line {number}\n" for number in range(5000))
    desk.put("a", content)
    seen, start = "", ["1"]
    while start:
        page, _, note = (await desk.text("read_file", path="a", start=int(start[0]))).rpartition("[")
        assert len(page) <= PAGE
        seen, start = seen + page, re.findall(r"start=(\d+)", note)
    assert seen == content


async def test_a_huge_line_is_cut_in_bounded_memory_and_gives_no_part_of_a_key_away(desk):
    desk.put("a", "x" * (PAGE - 215) + KEY + "x" * 40_000_000 + "\nnext\n")
    tracemalloc.start()
    text = await desk.text("read_file", path="a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15_000_000
    assert text.endswith("[key hidden]xxx[… cut: this line has 40,015,810 characters; the shell can show more]\nnext\n")


@needs_any_name
async def test_a_folder_lists_its_entries(desk):
    desk.put("src/a", "")
    desk.put(os.fsdecode(b"odd\xff\n"), "")
    assert await desk.text("read_file", path=".") == "odd\\xff\\n\nsrc/\n"
    assert await desk.text("read_file", path="src/a") == "[src/a is empty.]"


@pytest.mark.parametrize(
    ("path", "outcome", "cause"),
    [
        ("missing", "error", "Cannot read missing: it does not exist."),
        ("pipe", "error", "not a regular file"),
        ("loop", "error", "link loop"),
        ("binary", "error", "binary file of 3 bytes"),
        ("binary/a", "error", "not a folder"),
        ("x" * 5000, "error", "too long"),
        ("../outside", "denied", "Outside"),
        ("a\0b", "invalid", "must name a file"),
        ("\ud800", "invalid", "not Unicode"),
    ],
    ids=range(9),
)
@needs_pipes
async def test_what_cannot_be_read_says_why_and_never_blocks(desk, path, outcome, cause):
    os.mkfifo(desk.root / "pipe")
    (desk.root / "loop").symlink_to("loop")
    desk.put("binary", b"\0\1\2")
    result = await desk.call("read_file", path=path)
    assert result.outcome == outcome
    assert cause in result.text


async def test_a_small_png_is_passed_on_unchanged_whatever_its_name(desk):
    Image.new("RGB", (30, 20), "red").save(desk.root / "shot.jpg", "PNG")
    result = await desk.call("read_file", path="shot.jpg")
    assert (result.text, result.images[0].media_type) == ("shot.jpg: a PNG image of 30x20 pixels.", "image/png")
    assert desk.objects.get(result.images[0].ref) == (desk.root / "shot.jpg").read_bytes()


@pytest.mark.parametrize(
    ("name", "mode", "shown"),
    [("a.png", "RGBA", "PNG"), ("a.png", "I;16", "PNG"), ("a.jpg", "CMYK", "JPEG"), ("a.gif", "P", "PNG")],
)
async def test_a_large_image_is_scaled_down(desk, name, mode, shown):
    Image.new(mode, (3136, 200)).save(desk.root / name)
    result = await desk.call("read_file", path=name)
    image = Image.open(io.BytesIO(desk.objects.get(result.images[0].ref)))
    assert (image.format, image.size, result.images[0].media_type) == (shown, (1568, 100), f"image/{shown.lower()}")
    assert result.text.endswith("3136x200 pixels, shown at 1568x100.")


async def test_an_image_that_does_not_compress_still_fits(desk):
    Image.frombytes("RGB", (1000, 1000), random.Random(1).randbytes(3_000_000)).save(desk.root / "noise.bmp")
    [image] = (await desk.call("read_file", path="noise.bmp")).images
    assert image.media_type == "image/jpeg"
    assert desk.objects.size(image.ref) <= MOST_BYTES


async def test_a_cut_or_giant_image_is_an_error_and_reaches_no_provider(desk):
    Image.linear_gradient("L").save(desk.root / "cut.png")
    desk.put("cut.png", (desk.root / "cut.png").read_bytes()[:200])
    Image.new("1", (8000, 8000)).save(desk.root / "giant.png")
    assert await desk.text("read_file", path="cut.png") == "cut.png is a damaged image, and cannot be shown."
    assert "more than 50,000,000 pixels" in await desk.text("read_file", path="giant.png")
