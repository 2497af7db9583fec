"""Harbor's Agent Trajectory Interchange Format, with its sub-agents and continuation files."""

import json
from collections.abc import Iterator
from pathlib import Path

from workbench.core.errors import BadInput
from workbench.core.money import Usage
from workbench.core.text import one_line
from workbench.exchange.importing import atif_own
from workbench.exchange.importing import atif_shapes as shapes
from workbench.exchange.importing.source import MOST_GENERATIONS, Source, checked
from workbench.exchange.importing.transcript import (
    Call,
    Content,
    Item,
    Reply,
    Result,
    Said,
    Thread,
    Transcript,
    nano,
)

VERSIONS = [f"ATIF-v1.{minor}" for minor in range(9)]


def read(source: Source, path: Path) -> Transcript:
    return _Reader(source).transcript(path)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._files = source, set[Path]()
        self._placed: dict[int, shapes.Trajectory] = {}  # by identity
        self._usage: Usage | None = None
        self._nano_usd: int | None = None

    def transcript(self, path: Path) -> Transcript:
        root = self._load(path)
        agent = f"{root.agent.name} {root.agent.version}".strip()
        if isinstance(ours := (root.extra or {}).get("workbench"), dict):
            return self._own(root, checked(shapes.OurRun, ours, f"{path}, in extra.workbench"), path, agent)
        threads = list(self._threads(root, path, "", 0))
        return Transcript(agent, [*threads], usage=self._usage, nano_usd=self._nano_usd)

    def _own(self, root: shapes.Trajectory, run: shapes.OurRun, path: Path, agent: str) -> Transcript:
        read = ((step, list(self._items(step, path))) for step in root.steps)
        items = atif_own.regrouped(read, root.agent.tool_definitions or [])
        ending = f"When it was exported, its status was {one_line(run.status)}." if run.status else ""
        usage, nano_usd = _totals(root)  # they cover a fork's inherited steps, which have no metrics
        return Transcript(agent, items, run.goal, ending=ending, usage=usage, nano_usd=nano_usd)

    def _load(self, path: Path) -> shapes.Trajectory:
        self._files.add(path)
        document = self._source.document(path)
        version = document.get("schema_version", VERSIONS[-1]) if isinstance(document, dict) else VERSIONS[-1]
        if version not in VERSIONS:
            known = f"{VERSIONS[0]} to {VERSIONS[-1]}"
            raise BadInput(f"{path}, at schema_version: {one_line(str(version), 40)} is not one of {known}.")
        extra = document.get("extra") if isinstance(document, dict) else None
        ours = extra.get("workbench") if isinstance(extra, dict) else None
        if isinstance(ours, dict) and ours.get("format", atif_own.FORMAT) != atif_own.FORMAT:
            raise BadInput(f"{path} is from a newer Horizon Workbench. Upgrade to import it.")
        trajectory = checked(shapes.Trajectory, document, str(path))
        _check_order(trajectory, f"{path}, at ")
        return trajectory

    def _threads(self, trajectory: shapes.Trajectory, path: Path, label: str, depth: int) -> Iterator[Thread]:
        """One for it, and one for each continuation, which has a context of its own."""
        if depth > MOST_GENERATIONS:
            raise BadInput(f"{path}: sub-agents are nested more than {MOST_GENERATIONS} deep.")
        threads = [self._thread(trajectory, path, label, depth)]
        while (name := trajectory.continued_trajectory_ref) and (
            following := self._source.referenced(name, path, "a continuation")
        ):
            if following in self._files:
                raise BadInput(f"{path}, at continued_trajectory_ref: {following.name} leads round in a circle.")
            trajectory, path = self._load(following), following
            threads.append(self._thread(trajectory, path, f"Continued in {path.name}", depth))
        if len(threads) > 1:  # a continuation's totals may count all that came before it
            if depth == 0:
                self._usage = max(filter(None, (each.usage for each in threads)), key=lambda u: u.total, default=None)
                self._nano_usd = max((each.nano_usd for each in threads if each.nano_usd is not None), default=None)
            for each in threads:
                each.usage = each.nano_usd = None
        yield from threads

    def _thread(self, trajectory: shapes.Trajectory, path: Path, label: str, depth: int) -> Thread:
        agent = trajectory.agent
        thread = Thread(label=label, model=agent.model_name or "", tools=agent.tool_definitions or [])
        thread.usage, thread.nano_usd = _totals(trajectory)
        for place, step in enumerate(trajectory.steps):
            if step.is_copied_context and label:  # a sub-agent's or a continuation's, so they came before
                self._source.notes.append("Steps that were copied into a new context are shown only where they began.")
            elif place == 0 and step.source == "system" and _is_plain(step) and len(trajectory.steps) > 1:
                thread.system = self._content(step.message, path).text
            elif step.is_copied_context and step.source == "agent":
                thread.items.append(self._copied(step, path))
            else:
                thread.items += [*self._items(step, path), *self._subagents(step, trajectory, path, depth)]
        for child in trajectory.subagent_trajectories or ():  # that no step refers to
            thread.items += self._subagent(child, path, depth)
        if trajectory.notes:
            thread.items.append(Said("note", Content(trajectory.notes), "The trajectory's notes"))
        return thread

    def _items(self, step: shapes.Step, path: Path) -> Iterator[Item]:
        said, at = self._content(step.message, path), step.timestamp
        calls = [_call(call) for call in step.tool_calls or ()]
        if step.source == "agent":
            counts = step.metrics or shapes.Metrics()
            usage = _usage(counts.prompt_tokens, counts.cached_tokens, counts.completion_tokens)
            thinking, model = step.reasoning_content or "", step.model_name or ""
            yield Reply(said.text, thinking, calls, model, usage, nano(counts.cost_usd), at)
            if said.pictures:
                yield Said("note", Content(pictures=said.pictures), "The reply's images", at)
        elif said.text or said.pictures:
            yield Said(step.source, said, at=at)
        loose = []
        for observed in step.observation.results if step.observation else ():
            content = self._content(observed.content, path)
            named = [call for call in calls if call.id == observed.source_call_id]
            if not named:
                loose.append(content)
            elif call := next((call for call in named if not call.result), None):
                call.result = _result(content, observed.extra or shapes.Extra())
            elif earlier := named[-1].result:
                earlier.content = Content.joined([earlier.content, content])
        shared = Content.joined(loose)
        if loose and (waiting := [call for call in calls if not call.result]):
            for call in waiting:  # such as a terminal's screen after several commands
                call.result = Result(shared if call is waiting[-1] else Content("[Its output is with the last call.]"))
        elif shared.text or shared.pictures:
            yield Said("system", shared, "Observation", at)

    def _copied(self, step: shapes.Step, path: Path) -> Said:
        """A reply from before this file. It is context here, and no call to count or to train on."""
        calls = (
            f"{call.function_name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in step.tool_calls or ()
        )
        results = step.observation.results if step.observation else ()
        parts = [step.reasoning_content, step.message, *calls, *(result.content for result in results)]
        content = Content.joined(self._content(part, path) for part in parts)
        return Said("system", content, "A reply copied from an earlier context", step.timestamp)

    def _subagents(self, step: shapes.Step, parent: shapes.Trajectory, path: Path, depth: int) -> Iterator[Thread]:
        embedded = {child.trajectory_id: child for child in parent.subagent_trajectories or ()}
        for observed in step.observation.results if step.observation else ():
            for reference in observed.subagent_trajectory_ref or ():
                if reference.trajectory_id and reference.trajectory_id in embedded:
                    yield from self._subagent(embedded[reference.trajectory_id], path, depth)
                elif not reference.trajectory_path:
                    name = one_line(reference.trajectory_id or reference.session_id or "")
                    self._source.warnings.append(f"{path.name} names a sub-agent that it does not hold: {name}")
                elif (
                    found := self._source.referenced(reference.trajectory_path, path, "a sub-agent's file")
                ) and found not in self._files:
                    child = self._load(found)
                    yield from self._threads(child, found, f"Sub-agent: {child.agent.name}", depth + 1)

    def _subagent(self, child: shapes.Trajectory, path: Path, depth: int) -> Iterator[Thread]:
        if id(child) not in self._placed:
            self._placed[id(child)] = child
            yield from self._threads(child, path, f"Sub-agent: {child.agent.name}", depth + 1)

    def _content(self, message: str | list[shapes.Part] | None, path: Path) -> Content:
        if not isinstance(message, list):
            return Content(message or "")
        return Content.joined(self._part(part, path) for part in message)

    def _part(self, part: shapes.Part, path: Path) -> Content:
        if part.type == "text" or not part.source:
            return Content(part.text or "")
        if part.type == "image":
            return self._source.image(part.source.path, path)
        self._source.notes.append("Audio is not imported.")
        return Content(f"[Audio not imported: {one_line(part.source.path, 200)}]")


def _check_order(trajectory: shapes.Trajectory, within: str) -> None:
    for place, step in enumerate(trajectory.steps):
        if step.step_id != place + 1:
            raise BadInput(f"{within}steps[{place}].step_id: {place + 1} was expected, not {step.step_id}.")
    for place, child in enumerate(trajectory.subagent_trajectories or ()):
        _check_order(child, f"{within}subagent_trajectories[{place}].")


def _is_plain(step: shapes.Step) -> bool:
    return not step.observation and (isinstance(step.message, str) or all(p.type == "text" for p in step.message))


def _totals(trajectory: shapes.Trajectory) -> tuple[Usage | None, int | None]:
    totals = trajectory.final_metrics or shapes.Totals()
    usage = _usage(totals.total_prompt_tokens, totals.total_cached_tokens, totals.total_completion_tokens)
    return usage, nano(totals.total_cost_usd)


def _call(call: shapes.ToolCall) -> Call:
    ours = call.extra.workbench if call.extra else None
    return Call(call.tool_call_id, call.function_name, call.arguments, ours.broken if ours else None)


def _result(content: Content, extra: shapes.Extra) -> Result:
    if ours := extra.workbench:
        return Result(content, ours.outcome or "ok", ours.timestamp, ours.exit_code, ours.seconds or 0)
    return Result(content, "error" if True in (extra.is_error, extra.tool_result_is_error) else "ok")


def _usage(prompt: int | None, cached: int | None, completion: int | None) -> Usage | None:
    if prompt is None and completion is None:
        return None
    return Usage(input_tokens=prompt or 0, cached_tokens=cached or 0, output_tokens=completion or 0)
