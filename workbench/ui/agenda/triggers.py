"""What wakes a run, in the words that a person would type."""

import re
from dataclasses import replace

from workbench.core.folding.waking import timetable
from workbench.core.state import State

_DAYS = {"*": "daily", "1-5": "weekdays", "0,6": "weekends"}
_DAYS |= {name[:3]: name for name in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")}


def schedule_words(line: str) -> str:
    """`parse_schedule` gives the same line back."""
    found = re.fullmatch(r"(0|[1-9]\d?) (0|[1-9]\d?) \* \* (\S+)", line)
    if found and found[3] in _DAYS:
        return f"{_DAYS[found[3]]} {found[2]}:{found[1]:0>2}"
    return "hourly" if line == "0 * * * *" else line


def path_words(path: str, workspace: str) -> str:
    inside = path.removeprefix(f"{workspace}/") if workspace else path
    return path if inside.startswith(("~", "plugin:", " ")) else inside


def next_times(state: State) -> list[tuple[float, str]]:
    """Soonest first. The engine's own timetable gives the times, but its words are for the manager."""
    config, bare = state.config, replace(state, desk={})

    def only(*schedules: str) -> State:
        triggers = config.triggers.model_copy(update={"schedules": schedules})
        return replace(bare, config=config.model_copy(update={"triggers": triggers}))

    causes = [(only(line), f"the schedule {schedule_words(line)}") for line in config.triggers.schedules]
    causes += [
        (replace(only(), desk={key: item}), f"the calendar: {item.title}")
        for key, item in state.desk.items()
        if item.wakes
    ]
    times = [(at, words) for alone, words in causes for at, _ in timetable(alone)]
    times += [(state.agenda.sleep.until, "its own timer")] if state.agenda.sleep else []
    if state.hold and state.alarm:
        times.append((state.alarm, "its gate is deferred" if state.gate else "its budget begins anew"))
    return sorted(times)
