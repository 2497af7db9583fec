"""Commands that tell a run something. Each returns once it was applied."""

from argparse import Namespace

from workbench.cli import inputs
from workbench.cli.printing import print_json, say
from workbench.client import Run, Workbench
from workbench.core import commands
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.inputs.amounts import parse_count
from workbench.core.policy.protect import check_glob
from workbench.core.text import count
from workbench.store.settings.values import from_home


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


def guide(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.say(arguments.text, once=arguments.once, interrupt=arguments.interrupt)
    return done(run, arguments, "The next model call carries it." if arguments.once else "It stands until `unsay`.")


def unsay(arguments: Namespace) -> int:
    return _send(arguments, commands.Unsay(guidance=arguments.guidance), "Withdrawn.")


def constrain(arguments: Namespace) -> int:
    return _send(arguments, commands.Constrain(text=arguments.text), "Every later model call carries it.")


def configure(arguments: Namespace) -> int:
    config = Workbench().run(arguments.run).state().config
    gone = [check_glob(from_home(glob), config.workspace) for glob in arguments.unprotect]
    if unknown := [glob for glob in gone if glob not in config.protect]:
        raise BadInput(f"{unknown[0]} is not protected. Protected: {', '.join(config.protect) or 'nothing'}.")
    protect = (*(glob for glob in config.protect if glob not in gone), *map(from_home, arguments.protect))
    command = commands.Configure(
        autonomy=arguments.autonomy,
        reviews=inputs.reviews(arguments),
        away_seconds=inputs.away_seconds(arguments),
        protect=protect if gone or arguments.protect else None,
        caps=inputs.caps(arguments),
    )
    if command == commands.Configure():
        raise BadInput("Nothing to change. See `workbench set --help`.")
    return _send(arguments, command, "Changed.")


def overrule(arguments: Namespace) -> int:
    node = None if arguments.node == "closing" else arguments.node
    return _send(arguments, commands.Overrule(node=node, reason=arguments.reason), "Overruled.")


def retract(arguments: Namespace) -> int:
    return _send(arguments, commands.Retract(fact=arguments.fact, reason=arguments.reason), "Retracted.")


def roll_back(arguments: Namespace) -> int:
    number = None if arguments.round is None else parse_count(arguments.round)
    result = Workbench().run(arguments.run).roll_back(number, git=arguments.git)
    if result.tree is None:
        raise WorkbenchError(result.conflicts[0])
    if arguments.json:
        print_json(result.model_dump(mode="json"))
        return 0
    say(f"Round {result.number} is rolled back: {count(result.changed, 'file')} changed.")
    for line in (
        *(f"{change.change} {change.path}" for change in result.changes),
        *(f"kept {c}" for c in result.conflicts),
    ):
        say(f"  {line}")
    return 0


def _send(arguments: Namespace, command: commands.Command, words: str) -> int:
    run = Workbench().run(arguments.run)
    run.send(command)
    return done(run, arguments, words)


def done(run: Run, arguments: Namespace, words: str) -> int:
    if arguments.json:
        print_json(run.summary().model_dump(mode="json"))
    else:
        say(words)
    return 0
