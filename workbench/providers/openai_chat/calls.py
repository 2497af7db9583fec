"""Tool calls from their fragments, on servers that number and name them in any way or not at all."""

from dataclasses import dataclass, field

from workbench.core.messages import Json, ToolCall
from workbench.core.text import encodable
from workbench.providers import loose
from workbench.providers.loose import mapping, string


@dataclass
class _Draft:
    index: object
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    native: Json | None = None
    echo: bool = False  # it may be no call, only the heading of the one before, sent once more

    @property
    def raw(self) -> str:
        return "".join(self.pieces)

    @property
    def whole(self) -> bool:
        return self.raw.rstrip().endswith("}") and loose.parse_object(self.raw) is not None


class Calls:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def feed(self, fragment: Json, *, whole: bool) -> tuple[str, str]:
        """Returns the new piece of the arguments, and the tool's name."""
        function = mapping(fragment.get("function"))
        index, call_id, name = fragment.get("index"), string(fragment.get("id")), string(function.get("name"))
        draft = None if whole else self._latest(index, call_id, name)
        if draft is None or _another(draft, call_id, name):
            draft = self._open(_Draft(index))
        elif name and draft.name and draft.whole:
            draft = self._open(_Draft(index, echo=True))
        draft.id, draft.name = draft.id or call_id, draft.name or name
        draft.pieces.append(loose.raw_arguments(function.get("arguments")))
        if extra := fragment.get("extra_content"):  # Gemini's thought signature
            draft.native = {"extra_content": encodable(extra)}
        return draft.pieces[-1], draft.name

    def _latest(self, index: object, call_id: str, name: str) -> _Draft | None:
        drafts = [draft for draft in self._drafts if index is None or draft.index == index]
        same_id = [draft for draft in drafts if call_id and not name and draft.id == call_id]
        return next(reversed(same_id or drafts), None)

    def _open(self, draft: _Draft) -> _Draft:
        self._drafts.append(draft)
        return draft

    def blocks(self) -> list[ToolCall]:
        drafts = [draft for draft in self._drafts if draft.raw or (not draft.echo and (draft.name or draft.id))]
        return [loose.tool_call(draft.id, draft.name, draft.raw, draft.native) for draft in drafts]


def _another(draft: _Draft, call_id: str, name: str) -> bool:
    # A new id alone starts nothing: some servers make one up for each fragment.
    return bool(name and draft.name and (name != draft.name or call_id not in ("", draft.id)))
