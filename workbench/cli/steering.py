"""Commands that tell a run something. Each returns once it was applied."""

from argparse import Namespace

from workbench.cli.printing import say
from workbench.client import Run, Workbench


def answer(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.answer(arguments.text)
    return done(run, arguments, "Answered. The run goes on.")


def pause(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.pause()
    state = run.state()
    words = (
        "The run has already ended." if state.ended else "Paused." if state.hold else "It pauses at its next action."
    )
    return done(run, arguments, words)


def stop(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.stop()
    return done(run, arguments, "Stopped." if run.wait().status == "stopped" else "The run had already ended.")


def done(run: Run, arguments: Namespace, words: str) -> int:
    if arguments.json:
        print(run.summary().model_dump_json(ensure_ascii=True))
    else:
        say(words)
    return 0
