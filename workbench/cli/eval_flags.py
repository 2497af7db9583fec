"""The commands of evaluation, and their flags."""

from workbench.cli.steering_flags import AddCommand


def add_evaluation(command: AddCommand) -> None:
    command("eval", "evaluating:evaluate", "run a folder of tasks over workflows, models and repeats", run=False)
