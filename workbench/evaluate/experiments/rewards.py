"""The verifiers' rewards, for training data."""

from workbench.evaluate.experiments.store import list_experiments
from workbench.store.home import Home


def rewards_by_run(home: Home) -> dict[str, float]:
    trials = (trial for experiment in reversed(list_experiments(home)) for trial in experiment.trials)
    return {trial.run: trial.reward for trial in trials if trial.run and trial.reward is not None}
