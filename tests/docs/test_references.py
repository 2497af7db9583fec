"""What the manual names exists, and what names the manual finds it."""

import re
from argparse import _SubParsersAction

import pytest

from tests.docs.manual import PAGES, README, ROOT, inline, tokens
from workbench.cli.parser import build

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
OTHERS_FLAGS = {"--ak", "--ae"}  # Harbor's


def _anchors(page):
    pairs = zip(tokens(page), tokens(page)[1:], strict=False)
    titles = [title.content for opening, title in pairs if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def _targets(page):
    targets = [token.attrs.get("href") or token.attrs["src"] for token in inline(page, "link_open", "image")]
    return [target for target in targets if "://" not in target]


def _code(page):
    return [token.content for token in inline(page, "code_inline")]


def _commands(parser):
    return next((action.choices for action in parser._actions if isinstance(action, _SubParsersAction)), {})


def _flags(parser):
    return set(parser._option_string_actions).union(*map(_flags, _commands(parser).values()))


@pytest.fixture(scope="module")
def parser():
    return build()


@each_page
def test_links_and_pictures_lead_somewhere(page):
    for target in _targets(page):
        path, _, anchor = target.partition("#")
        found = (page.parent / path).resolve() if path else page
        assert found.exists(), target
        assert not anchor or anchor in _anchors(found), target


@each_page
def test_the_files_that_a_page_names_exist(page):
    for name in _code(page):
        if re.fullmatch(r"(workbench|tests|resources|packaging|plugins|docs|\.ci)/[a-z_./-]+", name):
            assert (ROOT / name).exists() or name == "tests/test.sh", name  # that one is a task's


@each_page
def test_the_commands_and_flags_in_the_text_exist(page, parser):
    commands, flags = _commands(parser), _flags(parser)
    for text in _code(page):
        words = text.removeprefix("workbench ").split()
        if text.startswith("workbench ") and re.fullmatch("[a-z][a-z-]*", words[0]):
            assert words[0] in commands, text
        if words[0] in commands or words[0] in flags:
            known = _flags(commands[words[0]]) if words[0] in commands else flags
            assert set(re.findall(r"(?<!\S)--[a-z-]+", text)) <= known, text
        elif re.fullmatch("--[a-z-]+", text):
            assert text in OTHERS_FLAGS or any(flag.startswith(text) for flag in flags), text


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.+?\]\((docs/.+?)\)", README.read_text(encoding="utf-8"))
    assert sorted(ROOT / page for page in listed) == PAGES[1:]


def test_every_picture_is_shown():
    shown = {(page.parent / target).resolve() for page in PAGES for target in _targets(page)}
    assert set((ROOT / "docs" / "images").glob("*.png")) <= shown


def test_the_page_on_the_command_line_names_every_command(parser):
    assert _commands(parser).keys() - set(_code(ROOT / "docs" / "cli.md")) == set()


def test_the_pages_that_the_code_names_exist():
    made_up = {"docs/guide.md", "docs/style.md"}  # files of the projects that tests work on
    folders = ("workbench", "plugins", "resources", "packaging", "tests", ".ci")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix != ".pyc"]
    for path in [ROOT / "pyproject.toml", *filter(lambda path: path.is_file(), files)]:
        for name in set(re.findall(r"\bdocs/[\w-]+\.md", path.read_bytes().decode("latin-1"))) - made_up:
            assert (ROOT / name).is_file(), f"{path} names {name}"


def test_the_readmes_figures_are_those_of_the_page_on_performance():
    figures = README.read_text(encoding="utf-8").partition("## Figures")[2].partition("\n## ")[0]
    number = r"\d+(?:[,.]\d+)*(?:\s(?:ms|MB)|%)?"
    measured = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")
    quoted = re.findall(number, " ".join(figures.replace("`kill -9`", "").split()))
    assert quoted and set(quoted) <= set(re.findall(number, measured))


def test_the_page_on_the_architecture_names_every_package():
    named = {name.removesuffix("/") for name in _code(ROOT / "docs" / "architecture.md")}
    packages = [path.parent for pattern in ("*", "*/*") for path in ROOT.glob(f"workbench/{pattern}/__init__.py")]
    assert {package.name for package in packages if package.parent.name != "ui"} - named == set()  # one for each panel
