from argparse import _SubParsersAction

from workbench.cli.parser import build


def choosing(parser):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                yield from choosing(command)
        elif action.choices:
            yield parser.prog, action


def test_every_choice_of_every_command_may_be_typed_in_capitals():
    found = list(choosing(build()))
    strict = [
        (command, action.dest)
        for command, action in found
        if any((action.type or str)(choice.upper()) != choice for choice in action.choices)
    ]
    assert len(found) > 30 and not strict
