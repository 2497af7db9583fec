import base64
import hashlib

import pytest
from bs4 import BeautifulSoup

from tests.exchange.exporting.kinds import KINDS, MARKUP
from tests.support.runs import Script, ask
from workbench.client.exchanging.exporting import export_run
from workbench.exchange.exporting.html import changes, history


def report(run, folder):
    return BeautifulSoup(export_run(run, "html", folder / "run.html").path.read_text("utf-8"), "html.parser")


def words(page, selector):
    return " ".join(" ".join(found.get_text(" ") for found in page.select(selector)).split())


def tags(page, selector):
    return [found.get_text() for found in page.select(f"{selector} .tag")]


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_loads_nothing_runs_nothing_and_its_policy_admits_its_own_style_alone(runs, kind, tmp_path):
    page = report(runs[kind], tmp_path)

    assert not page.select("script, link, iframe, object, form, base, [style], [onerror]")
    assert all(image["src"].startswith("data:image/") for image in page.select("[src]"))
    assert all(page.select_one(link["href"]) for link in page.select("[href]"))
    (style,) = page.select("style")
    digest = base64.b64encode(hashlib.sha256(style.string.encode()).digest()).decode()
    policy = page.select_one("meta[http-equiv]")["content"]
    assert policy.startswith("default-src 'none';") and f"style-src 'sha256-{digest}'" in policy
    assert "url(" not in style.string


def test_the_outcome_comes_first_and_then_evidence_failures_cost_and_the_rest(runs, tmp_path):
    page = report(runs["eventful"], tmp_path)

    order = "outcome verified failed cost goal plan rounds changes screenshots transcripts"
    assert [section["id"] for section in page.select("section")] == order.split()
    assert words(page, "#outcome h2") == "Verified"
    assert "Part 2 is in place Seen with my own eyes. test -f greet.py" in words(page, "#verified")
    assert tags(page, "#failed") == ["Mended"] and "failed (exit 1)" in words(page, "#failed")
    assert tags(page, "#rounds summary") == ["Start", "Failed", "Verified", "Verified"]
    assert f"{runs['eventful'].summary().usage.input_tokens:,}" in words(page, "#cost tfoot")
    assert "Auditor" in words(page, "figcaption")
    assert "Not that one." in words(page, "#transcripts") and not page.select("#transcripts [open]")


def test_markup_from_people_models_tools_and_file_names_stays_text(runs, tmp_path):
    page = report(runs["eventful"], tmp_path)

    for place in ("title", "h1", "#transcripts p", "#transcripts pre", "#transcripts dd", ".diff"):
        assert any(MARKUP in found.get_text() for found in page.select(place)), place
    assert "<b>.txt" in words(page, "#changes summary")


def test_a_diff_is_numbered_and_highlighted_and_a_file_of_credentials_is_not_shown(runs, tmp_path):
    page = report(runs["eventful"], tmp_path)

    (row,) = (row for row in page.select("tr.add") if "def greet" in row.get_text())
    assert [cell.get_text() for cell in row.select("td")] == ["", "1", "def greet():"]
    assert words(row, ".k") == "def"
    assert ".env" in words(page, "#changes summary") and "PIN=" not in words(page, "#changes")


def test_a_claim_is_never_called_verified(runs, tmp_path):
    page = report(runs["linear"], tmp_path)

    assert words(page, "#outcome h2") == "Claimed" and "CLAIM: it all works." in words(page, "#outcome .said")
    assert "Verified" not in tags(page, "main") and "No audit or check" in words(page, "#verified")
    assert "Verified" not in tags(report(runs["imported"], tmp_path), "main")


def test_a_bundles_verdicts_and_a_check_that_always_passed_are_put_in_their_place(runs, tmp_path):
    page = report(runs["bundled"], tmp_path)
    assert "not reached here" in words(page, "header") and "before any work too" in words(page, "#verified")


def test_an_unknown_price_is_not_shown_as_free(runs, tmp_path):
    assert words(report(runs["failed"], tmp_path), "#cost tfoot td:last-child") == "unknown"


async def test_a_gate_or_a_question_is_shown_with_the_command_that_answers_it(runs, desk, tmp_path):
    held = runs["mid_turn"]
    needs = words(report(held, tmp_path), "#needs")
    assert "gate1.txt" in needs and f"workbench approve {held.id} {held.state().gate.id}" in needs

    asking = await desk.play(Script(ask("Which colour?", ["red", "blue"])))
    assert f"Which colour? red blue workbench answer {asking.id}" in words(report(asking, tmp_path), "#needs")


def test_what_has_no_room_is_left_out_and_the_page_and_the_notes_say_so(runs, tmp_path, monkeypatch):
    for name, room in (("ROUNDS_ROOM", 1800), ("TURNS_ROOM", 9000), ("TURN_ROOM", 600), ("PICTURES_ROOM", 10)):
        monkeypatch.setattr(history, name, room)
    monkeypatch.setattr(changes, "MOST_FILES", 1)

    notes = export_run(runs["eventful"], "html", tmp_path / "run.html").notes
    page = report(runs["eventful"], tmp_path)

    for part in ("of 3 rounds", "of 8 transcripts", "3 of 4 diffs", "of 1 image", "long round or turn"):
        assert part in " ".join(notes) and part in words(page, "footer")
    assert "Round 3" in words(page, "#rounds summary") and "Round 1" not in words(page, "#rounds summary")
    assert "added greet.py" in words(page, "#changes pre")


def test_lost_snapshots_cost_only_the_diffs_and_images(runs, tmp_path, monkeypatch):
    run = runs["eventful"]
    monkeypatch.setattr(run, "objects", type(run.objects)(tmp_path / "empty"))

    page = report(run, tmp_path)

    assert "cannot be shown" in words(page, "#changes") and words(page, "#outcome h2") == "Verified"
    assert "1 image could not be included." in export_run(run, "atif", tmp_path / "run.json").notes
