"""A judge model scores what a simulated agent did against the scenario's rubric."""

from pydantic import Field, ValidationError

from workbench.api.journal import Host
from workbench.api.model import ModelError
from workbench.core.calling.schema import parameters
from workbench.core.config import ModelChoice
from workbench.core.deciding import remembering
from workbench.core.frozen import Frozen
from workbench.core.messages import Request, ToolCall, ToolSpec, UserMessage
from workbench.core.money import Usage
from workbench.core.state import Spend, State
from workbench.core.summary import UsageSummary
from workbench.core.text import excerpt
from workbench.engine.briefing import prompt
from workbench.evaluate.simulation.report import Report, Score
from workbench.evaluate.simulation.scenario import Scenario


class _Answer(Frozen):
    reason: str
    score: int = Field(ge=1, le=5)


_TOOL = ToolSpec(name="score", description="Give your score.", parameters=parameters(_Answer))


async def judge(report: Report, state: State, scenario: Scenario, choice: ModelChoice, host: Host) -> Report:
    """One call for each criterion. A call that fails gives no score, and loses nothing else of the report."""
    zone, scores, spent = state.config.zone, list[Score](), Spend()
    outbox = "\n".join(item.line(zone) for item in state.desk.values() if item.drawer == "outbox")
    past = remembering.lines(state.agenda.memories, zone, 24_000)
    system = prompt("judge", goal=scenario.goal, past=past, outbox=excerpt(outbox, 24_000))
    for criterion in scenario.rubric:
        try:
            request = Request(system, (UserMessage(criterion),), (_TOOL,), min(2000, choice.max_output_tokens))
            reply = await (await host.model(choice)).reply(request, lambda _: None)
            usage = reply.usage or Usage()
            cost = choice.price.cost(usage) if choice.price else 0
            spent += Spend(usage, cost, 1, choice.price is None, reply.usage is None)
            host.charge(cost)
            calls = [block.arguments for block in reply.blocks if isinstance(block, ToolCall)]
            answer = _Answer.model_validate(calls[0] if calls else {})
            scores.append(Score(criterion=criterion, score=answer.score, reason=answer.reason))
        except (ModelError, ValidationError) as error:
            why = str(error) if isinstance(error, ModelError) else "The judge gave no usable score."
            scores.append(Score(criterion=criterion, score=None, reason=why))
    return report.model_copy(update={"scores": tuple(scores), "judge_usage": UsageSummary.of(spent)})
