"""Stands in for the person while a trial's run works."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from workbench.client.run import Run
from workbench.core import commands as c
from workbench.core.config import Pool
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.store.locks import owner

NOBODY = "Nobody is there to answer. Decide by the task's text, and go on."
NO_APPROVAL = "Nobody is there to approve this. Find another way."
NO_SLEEP = "Nothing will happen while you wait. Finish the task now."
MOST_QUESTIONS, MOST_WAKES, MOST_DENIALS = 3, 3, 20
MOST_FAILURES = 8  # of the provider, in a row; the waits between them come to some minutes
_MOST_REVIVALS, _POLL_SECONDS = 5, 0.1


@dataclass(frozen=True)
class Rest:
    """Why the run needs no more attending."""

    kind: Literal[
        "ended",
        "cut",  # it has had its chance, so it is to be stopped and its work judged
        "error",  # by no fault of the agent's
        "budget",  # that it shares
        "halted",
    ]
    detail: str = ""


class Attendant:
    def __init__(self, run: Run, halt: threading.Event, on_look: Callable[[Summary, State], None]) -> None:
        self._run, self._halt, self._on_look = run, halt, on_look
        self._revivals = self._wakes = self._failures = 0

    def attend(self, pool: Pool | None) -> Rest:
        state = self._run.state()
        if state.ended:
            return self._until(lambda *_: None)
        self._failures = state.turn.failures if state.turn else 0
        self._run.post(c.Resume(pool=pool))
        rest = self._until(self._answer)
        if rest.kind not in ("ended", "cut") and not self._run.summary().interrupted:
            self._run.post(c.Pause())  # or it would go on spending, now or at its alarm
        return rest

    def stop(self) -> Rest:
        if not self._run.state().ended:
            self._run.post(c.Stop())
        return self._until(lambda summary, _: self._revive(summary, c.Stop()) if summary.interrupted else None)

    def _until(self, answer: Callable[[Summary, State], Rest | None]) -> Rest:
        link, run = self._run.link, self._run.id
        while True:
            commanded = link.control.next_command(run)  # first, or the state might be from before the command
            summary, state = self._run.summary(), self._run.state()
            self._on_look(summary, state)
            if summary.ended and not summary.worker_pid:  # its processes have ended too
                return Rest("ended")
            if commanded and not summary.worker_pid:
                if (entry := link.control.run(run)) and entry.fault:
                    return Rest("error", entry.fault)
                if not owner(link.home.service_lock):
                    link.hand_over_keys(run)
            settled = not commanded and not summary.ended and summary.last_seq == state.seq
            if settled and (rest := answer(summary, state)):
                return rest
            if summary.ended:
                time.sleep(_POLL_SECONDS)
            elif self._halt.wait(_POLL_SECONDS):
                return Rest("halted")

    def _answer(self, summary: Summary, state: State) -> Rest | None:
        if summary.interrupted:
            return self._revive(summary, c.Resume())
        failures = state.turn.failures if state.turn else 0
        self._failures = min(self._failures, failures)
        if state.turn and failures - self._failures >= MOST_FAILURES:
            return Rest("error", f"The provider keeps failing: {one_line(state.turn.trouble, 300)}")
        if summary.status == "sleeping":
            self._wakes += 1
            return self._post(c.WakeUp(text=NO_SLEEP)) if self._wakes <= MOST_WAKES else Rest("cut", "sleep")
        if not (hold := state.hold) or hold.behind:
            return None
        match hold.reason:
            case "gate" if state.open_gates and state.gates_opened <= MOST_DENIALS:
                return self._post(c.Deny(gate=state.open_gates[0].id, reason=NO_APPROVAL))
            case "question" if len(state.answers) < MOST_QUESTIONS:
                return self._post(c.AnswerQuestion(text=NOBODY))
            case "gate" | "question" | "stuck":
                return Rest("cut", hold.reason)
            case "budget" if hold.limit in ("pool", "day"):
                return Rest("budget", hold.limit or "")
            case "budget":
                return Rest("cut", hold.limit or "budget")
            case "unknown_effect":  # the model is told, and can look
                return self._post(c.Resume())
            case "provider" | "workspace":
                return Rest("error", one_line(hold.detail, 400))
        return None  # the person has paused it in the debugger

    def _revive(self, summary: Summary, command: c.Command) -> Rest | None:
        self._revivals += 1
        if summary.reason == "stuck" or self._revivals > _MOST_REVIVALS:
            return Rest("error", one_line(summary.detail, 400))
        return self._post(command)

    def _post(self, command: c.Command) -> Rest | None:
        self._run.post(command)
        return None
