"""A simulation's report in words, for the terminal and the window alike."""

from workbench.client.describe import cost_words
from workbench.core import clock
from workbench.core.text import duration
from workbench.evaluate.experiments.model import dollars
from workbench.evaluate.simulation.report import Report

_MOST_LISTED = 10
_DAYS = (1, 7, 30, 90, 180, 365)


def findings(report: Report) -> list[str]:
    tokens, missed = report.usage.input_tokens + report.usage.output_tokens, report.missed_commitments
    delays = ", ".join(f"{name} {duration(seconds)}" for name, seconds in report.delay_seconds.items())
    lines = [f"Run {report.run} on {report.model}, in {duration(report.seconds)}"]
    lines += [f"It stopped early: {report.stopped_early}"] if report.stopped_early else []
    lines += [
        f"Events: {report.events_heard:,} of {report.events:,} heard"
        + (f"; reaction delay: {delays}" if delays else ""),
        f"Wakes: {report.wakes:,}, of which {report.idle_wakes:,} idle; {len(report.missed_wakes):,} missed",
        f"Commitments: {report.commitments - len(missed):,} of {report.commitments:,} kept",
        f"Spend: {'about ' * report.usage.estimated}{tokens:,} tokens, {cost_words(report.usage)}",
    ]
    lines += [
        f"Missed at {clock.when(each.at, report.time_zone)}: {each.name}"
        for each in (*missed, *report.missed_wakes)[:_MOST_LISTED]
    ]
    lines += [f"Model-judged {each.score or '?'} of 5: {each.criterion} {each.reason}" for each in report.scores]
    return lines + ([f"The judge's calls: {cost_words(report.judge_usage)}"] if report.judge_usage else [])


def report_lines(report: Report) -> list[str]:
    shown = [day for day in report.days if day.day in _DAYS or day is report.days[-1]]
    rows = [
        f"{day.day:>5}{day.memory_characters:>10,}{day.briefing_characters:>10,}{day.tokens:>14,}{dollars(day.usd):>10}"
        for day in shown
    ]
    head = f"{'Day':>5}{'Memory':>10}{'Briefing':>10}{'Tokens':>14}{'Cost':>10}"
    return [*findings(report), "", head, *rows, "Sizes are in characters; tokens and cost are so far."]
