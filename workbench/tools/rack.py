"""A run's toolboxes: which tools each role has from them, and their answers made safe to show and to store."""

import asyncio
import contextlib
import io
import re
from collections.abc import Callable, Collection, Sequence

from workbench.api.tools import Offer, Output, Toolbox
from workbench.api.workplace import Equipment
from workbench.core.calling.indirection import FIND_TOOLS, USE_TOOL
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Image, Json, Role, ToolSpec
from workbench.core.redaction import cleaned
from workbench.core.results import ToolResult
from workbench.core.text import UNTRUSTED, one_line, redact
from workbench.store.objects import ObjectStore
from workbench.tools import catalogue, images
from workbench.tools.base import ToolError
from workbench.tools.outfit import Outfit
from workbench.tools.shell import SHOWN
from workbench.workspace.running.output import Capture, Outputs

MOST_IMAGES = 4
LISTING_SECONDS = 600.0
_MOST_PROBLEMS = 20
_LEGAL = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Rack:
    def __init__(
        self,
        outfit: Outfit | None,
        boxes: Sequence[Toolbox],
        taken: Collection[str],
        secrets: Callable[[], Sequence[str]],
    ) -> None:
        self._outfit, self._boxes, self._secrets = outfit, tuple(boxes), secrets
        self._taken = {*taken, FIND_TOOLS, USE_TOOL}
        self._held: dict[Role, dict[str, tuple[Toolbox, ToolSpec]]] = {}
        self.problems: tuple[str, ...] = ()  # of the latest gathering

    async def gather(self, role: Role) -> Equipment:
        """Asks every toolbox anew."""
        own, left_out = await self._outfit.toolboxes() if self._outfit else ((), ())
        boxes, problems = (*own, *self._boxes), list(left_out)
        answers = await asyncio.gather(*(_listed(box, role) for box in boxes))
        problems += [answer for answer in answers if isinstance(answer, str)]
        held: dict[str, tuple[Toolbox, ToolSpec]] = {}
        secrets = self._secrets()
        for box, answer in zip(boxes, answers, strict=True):
            for spec in () if isinstance(answer, str) else answer:
                if not _LEGAL.fullmatch(spec.name) or spec.name in held or spec.name in self._taken:
                    problems.append(f"{box.name}: the tool name {one_line(spec.name, 80)!r} is taken or not allowed.")
                elif role == "executor" or not spec.changes_files:
                    held[spec.name] = box, cleaned(spec, secrets)
        self._held[role] = held
        shelf = self._outfit.skills.shelf if self._outfit and role == "executor" else None
        problems += shelf.problems if shelf else ()
        self.problems = tuple(one_line(redact(problem, secrets), 1000) for problem in problems[:_MOST_PROBLEMS])
        skills = tuple((skill.name, redact(skill.description, secrets)) for skill in (shelf.skills if shelf else ()))
        return Equipment(self.problems, tuple(self._deferred(role)), skills)

    def specs(self, role: Role) -> list[ToolSpec]:
        deferred = self._deferred(role)
        behind = {spec.name for spec in deferred}
        listed = [spec for _, spec in self._held.get(role, {}).values() if spec.name not in behind]
        return listed + catalogue.catalogue_specs(deferred) if deferred else listed

    async def find(self, role: Role, name: str) -> ToolSpec | None:
        if role not in self._held or name not in (*self._held[role], FIND_TOOLS, USE_TOOL):
            await self.gather(role)  # a new worker may take up a turn in its middle
        return next((spec for spec in (*self.specs(role), *self._deferred(role)) if spec.name == name), None)

    async def call(self, role: Role, name: str, arguments: Json, seconds: float) -> Output:
        box = self._held[role][name][0] if name in self._held[role] else None
        who = box.name if box else name
        try:
            async with asyncio.timeout(seconds):
                if box is None:
                    return catalogue.answer(name, arguments, self._deferred(role))
                answer = await box.call(role, name, arguments)
                return answer if isinstance(answer, Output) else Output(f"{who} gave no Output.", outcome="error")
        except ToolError as error:
            return Output(error.message, outcome=error.outcome)
        except TimeoutError:
            return Output(f"{who} gave no answer in {seconds:g} s. The call may have had its effect.", (), "timeout")
        except (Exception, SystemExit) as error:
            return Output(f"{who} failed: {_cause(error)}", outcome="error")

    async def close(self) -> None:
        own = (self._outfit,) if self._outfit else ()
        await asyncio.gather(*(_closed(each) for each in (*own, *self._boxes)))

    def _deferred(self, role: Role) -> list[ToolSpec]:
        served = [spec for name, (_, spec) in self._held.get(role, {}).items() if name.startswith("mcp__")]
        return served if len(served) > catalogue.MOST_AT_ONCE else []


def shown(output: Output, objects: ObjectStore, outputs: Outputs, secrets: Sequence[str]) -> ToolResult:
    """Blocks."""
    capture = Capture()
    capture.add(str(output.text).encode(errors="replace"))
    text = outputs.show(capture.text(secrets), SHOWN)
    lines, stored = [UNTRUSTED if output.untrusted else "", text.text], []
    for number, data in enumerate(output.images[:MOST_IMAGES], 1):
        picture = None
        with contextlib.suppress(ToolError, TypeError):
            picture = images.prepare(io.BytesIO(data), f"Image {number}")
        lines.append(picture.caption if picture else f"[Image {number} is damaged or too large, and cannot be shown.]")
        stored += [Image(media_type=picture.media_type, ref=objects.put(picture.data))] if picture else []
    if len(output.images) > MOST_IMAGES:
        lines.append(f"[Only the first {MOST_IMAGES} of {len(output.images)} images are shown.]")
    objects.flush()
    whole = "\n".join(filter(None, lines)) or "[No output]"
    return ToolResult(outcome=output.outcome, text=whole, images=tuple(stored), output_ref=text.ref, page=output.page)


async def _listed(box: Toolbox, role: Role) -> Sequence[ToolSpec] | str:
    try:
        async with asyncio.timeout(LISTING_SECONDS):
            return list(map(_spec, await box.tools(role)))
    except TimeoutError:
        return f"{box.name} did not list its tools in time."
    except (Exception, SystemExit) as error:
        return f"{box.name} is not available: {_cause(error)}"


async def _closed(box: Toolbox | Outfit) -> None:
    with contextlib.suppress(Exception):
        await asyncio.wait_for(box.close(), 20)


def _spec(offer: Offer) -> ToolSpec:
    return ToolSpec(
        name=offer.name, description=offer.description, parameters=offer.parameters, changes_files=not offer.read_only
    )


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
