"""The `dataset` command and its flags."""

from workbench.cli.flags.subcommands import Commands


def add_dataset(command: Commands) -> None:
    dataset = command("dataset", "datasets:dataset", "turn runs into training data for TRL", run=False)
    dataset.add_argument("runs", metavar="RUN", nargs="*", help="a run's id, or the start of it")
    dataset.add_argument("--all", action="store_true", help="every run in the home")
    dataset.add_argument(
        "--experiment", metavar="ID", action="append", default=[], help="the runs of its trials; repeatable"
    )
    dataset.add_argument(
        "--kind",
        required=True,
        choices=("sft", "preference", "steps"),
        type=str.lower,
        help="replies from turns that passed, chosen and rejected replies, or every judged reply with a label",
    )
    dataset.add_argument("--output", "-o", metavar="FILE", help="JSON lines; without it, the rows are only counted")
    dataset.add_argument(
        "--role",
        action="append",
        choices=("executor", "manager", "auditor", "all"),
        type=str.lower,
        help="whose replies; repeatable; by default the executor's",
    )
    dataset.add_argument(
        "--whole-turns", action="store_true", help="with sft: join a turn's replies and results into one row"
    )
