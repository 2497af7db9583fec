"""The commands of evaluation, and their flags."""

from argparse import ArgumentParser

from workbench.cli.flags.running import EFFORTS
from workbench.cli.flags.subcommands import Commands


def add_evaluation(command: Commands) -> None:
    parser = command(
        "eval", "evaluating:evaluate", "run a folder of tasks over workflows, models and repeats", run=False
    )
    parser.usage = "workbench eval (DIR | --bundled | --resume ID) [--model PROVIDER:NAME]... [options]"
    parser.add_argument("folder", metavar="DIR", nargs="?", help="tasks in Harbor's format, or one task")
    parser.add_argument("--bundled", action="store_true", help="the eight tasks that come with Workbench")
    parser.add_argument("--resume", metavar="ID", help="go on with an experiment")
    parser.add_argument("--retry-errors", action="store_true", help="with --resume: also the trials with an error")
    parser.add_argument("--validate", action="store_true", help="try each task's solution, and doing nothing")
    parser.add_argument("--task", metavar="GLOB", action="append", help="only these tasks; repeatable")
    parser.add_argument("--name", metavar="TEXT", help="for the list of experiments")
    parser.add_argument("--parallel", metavar="N", help="trials at once (default 2)")
    parser.add_argument("--detach", action="store_true", help="do not wait")
    _add_report_flags(parser)

    grid = parser.add_argument_group("the grid", "Give --base-url, --price and --effort once, or once for each model.")
    about = "repeatable (default both)"
    grid.add_argument("--workflow", choices=("audited", "linear"), type=str.lower, action="append", help=about)
    grid.add_argument(
        "--model", metavar="PROVIDER:NAME", action="append", help="repeatable; scripted:liar needs no key"
    )
    about = "an agent program in place of a model; repeatable"
    grid.add_argument("--agent", dest="model", metavar="NAME[:MODEL]", action="append", type=_agent, help=about)
    grid.add_argument("--repeats", metavar="N", help="of each task (default 1)")
    grid.add_argument("--base-url", metavar="URL", action="append", help="the server")
    grid.add_argument("--price", metavar="IN,OUT,CACHED", action="append", help="USD per million tokens")
    grid.add_argument("--effort", choices=EFFORTS, type=str.lower, action="append", help="reasoning effort")
    grid.add_argument("--context-window", metavar="N", help="in tokens")
    grid.add_argument("--max-output-tokens", metavar="N", help="for one reply")
    for role in ("manager", "auditor"):
        grid.add_argument(f"--{role}-model", metavar="PROVIDER:NAME", help=f"the {role} of every audited trial")

    limits = parser.add_argument_group("limits")
    limits.add_argument("--max-usd", metavar="X", help="the most that all trials together may spend")
    limits.add_argument("--max-tokens", metavar="N", help="stop once all trials together have used so many")
    limits.add_argument("--trial-usd", metavar="X", help="the most for one trial")
    limits.add_argument("--trial-tokens", metavar="N", help="the most for one trial")
    limits.add_argument("--max-rounds", metavar="N", help="for one trial (default 25)")
    limits.add_argument("--time-factor", metavar="X", help="multiplies the tasks' time-outs")

    about = "list the experiments, or show, stop or delete one"
    experiments = command("experiments", "evaluating:experiments", about, run=False)
    verbs = ("list", "show", "stop", "delete")
    experiments.add_argument("verb", nargs="?", choices=verbs, default="list", type=str.lower)
    experiments.add_argument("id", metavar="ID", nargs="?", help="an experiment's id, or the start of it")
    _add_report_flags(experiments)


def _add_report_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--csv", metavar="FILE", help="also write the report there; - prints it, and nothing else")
    about = "a row for each workflow and model (arms), for each task too, or for each trial"
    parser.add_argument("--rows", choices=("arms", "tasks", "trials"), type=str.lower, help=about)


def _agent(name: str) -> str:
    return f"agent:{name}"
