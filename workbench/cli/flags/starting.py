"""The commands that start a run or wait for one."""

from workbench.cli.flags.running import add_cap_flags, add_run_flags
from workbench.cli.flags.subcommands import Commands
from workbench.cli.flags.waking import add_agenda_flags


def add_starting(command: Commands) -> None:
    run = command("run", "running:run", "start a run, and wait for it", run=False)
    add_run_flags(run)
    run.add_argument(
        "--standing", action="store_true", help="a goal that is never finished: the agent sleeps and wakes"
    )
    run.add_argument("--time-zone", metavar="NAME", help="for its clock and schedules; by default yours")
    add_agenda_flags(run)
    demo = command("demo", "opening:demo", "run the bundled demo on a scripted model; needs no key", run=False)
    demo.add_argument("--headless", action="store_true", help="in the terminal, with no window")
    command("wait", "running:wait", "wait until a run ends or needs a person")
    resume = command("resume", "running:resume", "go on after a pause, a limit, a fault or a crash, and wait")
    follow_up = command("follow-up", "running:follow_up", "continue an ended run from its verified state")
    follow_up.add_argument("text", metavar="TEXT|@FILE")
    follow_up.add_argument("--wait", action="store_true", help="then wait for the run")
    resume.add_argument("--detach", action="store_true", help="do not wait")
    resume.add_argument("--foreground", action="store_true", help="work in this process, with no service")
    for each in (resume, follow_up):
        add_cap_flags(each)
