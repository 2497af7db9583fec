import pytest

from tests.support.runs import Script, events
from workbench.store.settings import change_setting

pytestmark = pytest.mark.embeddings

LESSONS = {
    "Run the database migrations before starting the server.": "update the SQL schema",
    "Prices are stored as integer cents.": "fix rounding of money amounts",
    "Never commit passwords or API tokens.": "keep credentials secret",
    "Buttons follow the dark colour theme.": "restyle the UI for night mode",
}


async def test_the_real_model_finds_items_that_share_no_word_with_the_question(desk, memories, here):
    for lesson in LESSONS:
        memories.add(lesson, here)
    assert [memories.search(question).items for question in LESSONS.values()] == [[]] * 4

    change_setting(desk.home, ("embedding_model",), None)
    for lesson, question in LESSONS.items():
        found = memories.search(question)
        assert (found.note, found.method) == ("", "text and meaning") and found.items[0].text == lesson
    assert memories.search("a recipe for apple pie").items == []

    run = await desk.play(Script([("give_up", {"reason": "No."})]), goal="Fix rounding of money amounts.")
    (told,) = events(run, "memory_retrieved")
    assert told.method == "text and meaning" and "integer cents" in desk.seen("manager")[0].opening
