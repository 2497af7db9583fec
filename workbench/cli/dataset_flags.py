"""The `dataset` command and its flags."""

from workbench.cli.steering_flags import AddCommand


def add_dataset(command: AddCommand) -> None:
    command("dataset", "datasets:dataset", "turn runs into training data", run=False)
