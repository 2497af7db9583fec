"""The linear workflow: one context acts until it says that it is done. There is no manager and no auditor."""

from workbench.core.actions import Action, Emit, emit
from workbench.core.agenda import Triggers
from workbench.core.config import RunConfig
from workbench.core.deciding import checks
from workbench.core.errors import BadInput
from workbench.core.events import ContractAssigned, FinishRefused, RunEnded, VerdictReached
from workbench.core.plan import Criterion
from workbench.core.plan_edits import AddNode, EditNode
from workbench.core.planning import apply_edits
from workbench.core.state import State, Work
from workbench.core.text import one_line
from workbench.core.verdicts import Answer, Contract, Judgement, Objection, Verdict, check_outcome

_NODE = "n1"


def is_linear(state: State) -> bool:
    return state.config.workflow == "linear"


def refuse(state: State, lacking: str) -> None:
    if is_linear(state):
        raise BadInput(f"A linear run has no {lacking}. Guide it with `say`, or start an audited run.")


def fitted(config: RunConfig) -> RunConfig:
    """Raises BadInput for a setting that needs a manager or an auditor."""
    if config.workflow != "linear":
        return config
    if config.standing or config.triggers != Triggers():
        raise BadInput("A linear run cannot sleep, so it takes no standing goal, schedule or wake event.")
    if others := [review for review in config.reviews if review != "result"]:
        raise BadInput(f"A linear run has no {others[0]} to review. Only its result can be reviewed.")
    models, limits = config.models, config.limits
    if "executor_seconds" not in limits.model_fields_set:  # a fair baseline has as long as the loop's executors
        limits = limits.model_copy(update={"executor_seconds": limits.executor_seconds * limits.max_rounds})
    models = models.model_copy(update={"manager": models.executor, "auditor": models.executor})
    return config.model_copy(update={"models": models, "limits": limits})


def assign(state: State) -> Emit:
    """The whole request is one contract, and the person's checks are its criteria."""
    goal = (state.config.goal, *state.follow_ups)[-1]
    criteria = tuple(Criterion(text="Your check passes", check=check) for check in state.config.checks)
    title = one_line(goal, 140)
    edit = (EditNode if _NODE in state.plan.nodes else AddNode)(node=_NODE, title=title, criteria=criteria)
    revision = apply_edits(state.plan, [edit]).nodes[_NODE].revision
    contract = Contract(node=_NODE, revision=revision, goal=goal, criteria=criteria)
    return emit(ContractAssigned(contract=contract, edit=edit))


def judge(state: State, work: Work) -> Action:
    """Checks alone can turn the claim into a verdict."""
    if not state.config.checks:
        return end(state, work)
    return checks.first_due(state, state.config.checks, "person") or emit(VerdictReached(verdict=_verdict(state, work)))


def end(state: State, work: Work) -> Emit:
    assert work.report
    if state.unheard:
        return emit(FinishRefused(reasons=("The person has given guidance that nobody has heard yet.",)))
    verdict = work.verdict
    if verdict is None:
        headline = "Claimed: the agent says that it is done, and nothing has checked that."
    elif verdict.passed:
        headline = "Verified: your checks pass. No auditor has looked at the work."
    else:
        headline = "Claimed: the agent says that it is done, but the work fails your checks."
    judged = verdict.criteria if verdict else ()
    caveats = [item.evidence for item in judged if not item.met]
    if state.tampered:
        caveats.append(f"Protected files differ: {', '.join(state.tampered)}")
    if verdict and verdict.passed and all(state.checks[check].baseline for check in state.config.checks):
        caveats.append("Your checks passed before any work too, so they show only that nothing broke.")
    held = tuple(item.evidence for item in judged if item.met)
    answer = Answer(headline=headline, verified=held, caveats=tuple(caveats), claim=work.report.summary)
    return emit(RunEnded(status="verified" if verdict and verdict.passed else "claimed", answer=answer))


def _verdict(state: State, work: Work) -> Verdict:
    assert state.tree
    results = {check: state.checks[check].result for check in state.config.checks}
    judged = tuple(
        Judgement(
            id=f"c{number}",
            text="Your check passes",
            met=result.passed,
            evidence=f"Your check `{check}` {check_outcome(result)}.",
            check=check,
            check_result=result,
        )
        for number, (check, result) in enumerate(results.items(), 1)
    )
    objections = (Objection(kind="protected", evidence=", ".join(state.tampered)),) if state.tampered else ()
    return Verdict(
        node=_NODE,
        revision=work.contract.revision,
        title=state.plan.nodes[_NODE].title,
        tree=state.tree,
        passed=all(item.met for item in judged) and not objections,
        criteria=judged,
        objections=objections,
        audited=False,
    )
