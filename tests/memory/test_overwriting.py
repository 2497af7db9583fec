import pytest

from workbench.client.lasting.memory import Memories
from workbench.core.errors import BadInput
from workbench.memory.items import Item, Source
from workbench.memory.learning import _offer
from workbench.memory.revision import revising


def test_a_sign_or_a_flags_case_makes_another_item(desk):
    memories = Memories(desk.workbench)
    texts = ["Set the offset to -5", "Set the offset to 5", "Use git branch -d", "Use git branch -D"]
    for text in texts:
        memories.add(text, str(desk.workspace), "lesson")
    assert sorted(item.text for item in memories.items((), ())) == sorted(texts)
    with pytest.raises(BadInput, match="Cannot write"):
        memories.export("~nobody-at-all/memory.json", ())


def test_a_skill_that_the_person_wrote_is_not_replaced_unasked_and_its_rival_outlasts_an_edit(desk):
    memories, scope = Memories(desk.workbench), str(desk.workspace)
    memories.set_automatic(scope, True)
    memories.add("Mine", scope, "skill", name="release", body="By hand.")
    rival = Item(
        scope=scope, kind="skill", text="Learned", name="release", body="Other.", sources=(Source(run="r", seq=3),)
    )
    with revising(desk.home) as revision:
        _offer(revision, rival)
    memories.edit(1, text="Mine, reworded")
    assert {item.id: item.status for item in memories.items((), ())} == {1: "approved", 2: "proposed"}
