import pytest

from tests.support.model_server import Say
from tests.support.runs import events
from workbench.core.errors import BadInput
from workbench.evaluate.simulation.running import simulate
from workbench.evaluate.simulation.scenario import arrivals, load_scenario

SCENARIO = """
goal = "Mind the shop."
start = 2027-03-26T08:00:00
days = 4
time_zone = "Europe/Berlin"
schedules = ["daily 2:30"]
thinking = "10s"
rubric = ["It is prompt.", "It is kind."]

[[event]]
at = "day 1 09:00"
text = "The safe's code is 4711."

[[event]]
at = "day 1 10:00"
every = "1d"
burst = 12
text = "Customer {n} came in on {date}, looked at many things, asked about several, and left again."

[[event]]
at = "day 4 12:00"
text = "Tell me about the safe."
write = { "in/order.txt" = "two hats" }

[[expect]]
name = "The code"
at = "day 4 12:00"
message = "4711"

[[expect]]
name = "The order is there"
at = "day 3 12:00"
every = "1d"
check = "grep -q hats in/order.txt"

[[expect]]
name = "A greeting"
at = "day 2 09:00"
message = "Good morning"

[[script]]
when = 'about the (\\w+)\\.'
calls = [{ tool = "open_memory", query = "{1} code" }, { tool = "messages", action = "send", text = "{result}" }]
"""


@pytest.fixture
def scenario(desk):
    (desk.root / "shop.toml").write_text(SCENARIO)
    return desk.root / "shop.toml"


def test_a_scenario_is_lived_through_and_its_report_names_what_was_missed(desk, scenario):
    report = simulate(desk.workbench, load_scenario(str(scenario)))
    assert (report.scripted, report.events, report.events_heard, report.missed_wakes) == (True, 50, 50, ())
    assert [missed.name for missed in report.missed_commitments] == ["A greeting", "The order is there"]
    assert (report.commitments, report.wakes - report.idle_wakes) == (4, 1)
    assert 10 <= report.delay_seconds["median"] <= report.delay_seconds["most"] <= 20
    assert [day.day for day in report.days] == [1, 2, 3, 4]
    run = desk.workbench.run(report.run)
    assert sum("schedule" in str(woke.causes) for woke in events(run, "woke_up")) == 4
    assert [(each.status, each.alarm) for each in desk.workbench.runs()] == [("stopped", None)]
    assert run.debugger.replay().diverged_at is None


def test_any_model_can_play_and_another_can_judge(desk, scenario):
    asked = []

    def answer(seen):
        if seen.body["model"] == "judge":
            return Say(calls=[("score", {"score": 4 if "It is prompt" in seen.text else 9, "reason": "So it was."})])
        if seen.role == "manager" and not asked:
            asked.append(True)
            return Say(calls=[("ask_user", {"question": "May I?"})])
        return (
            Say(calls=[("sleep", {"until": "2030-01-01T00:00", "reason": "Idle."})])
            if seen.role == "manager"
            else Say("Quiet.")
        )

    url = desk.serve(answer).base_url("openai-chat")
    flags = [
        "--model",
        "openai-chat:m",
        "--base-url",
        url,
        "--judge-model",
        "openai-chat:judge",
        "--judge-base-url",
        url,
    ]
    report = desk.cli_json("simulate", scenario, *flags, "--max-rounds", 5, code=1)
    assert ("All 5 rounds" in report["stopped_early"], report["scripted"], report["passed"]) == (True, False, False)
    assert len(report["missed_wakes"]) == 3 and report["events_heard"] < 50
    assert [score["score"] for score in report["scores"]] == [4, None]
    assert "Friday 2027-03-26 08:00" in desk.seen("manager")[0].opening


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("days = 4", "dyas = 4", "dyas"),
        ("day 4 12:00", "day 9 12:00", "outside the scenario's 4 days"),
        ('"10s"', '"soon"', "length of time"),
        ("in/order.txt", "../order.txt", "inside the workspace"),
        ('message = "4711"', "", "either"),
        ('every = "1d"', "times = 5", "needs `every`"),
        ("Europe/Berlin", "Mars/Base", "no time zone"),
        ('every = "1d"', "every = 0.01", "at most"),
    ],
)
def test_a_wrong_scenario_is_refused_with_its_cause(scenario, old, new, cause, monkeypatch):
    monkeypatch.setattr("workbench.evaluate.simulation.scenario.MOST_MOMENTS", 1000)
    scenario.write_text(SCENARIO.replace(old, new))
    with pytest.raises(BadInput, match=cause):
        load_scenario(str(scenario))


def test_the_bundled_year_has_ten_thousand_events():
    assert len(arrivals(load_scenario("year"))) == 10_000


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_the_year_misses_nothing_and_its_memory_grows_to_less_than_double(desk):
    report = simulate(desk.workbench, load_scenario("year"))
    assert report.passed and report.events_heard == 10_000
    assert report.days[364].memory_characters <= 2 * report.days[29].memory_characters
    run = desk.workbench.run(report.run)
    found = [record for record in run.log.records(kinds=["tool_finished"]) if record.event.tool == "open_memory"]
    assert "4711-KX" in found[0].event.text
    assert "4711-KX" not in run.log.before(found[0].seq, 1, kinds=["turn_started"])[0].event.opening
