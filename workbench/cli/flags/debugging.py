"""The debugger's commands, and their flags."""

from workbench.cli.flags.running import add_break_flag, add_cap_flags, add_model_flags
from workbench.cli.flags.subcommands import Commands


def add_debugging(command: Commands) -> None:
    _stepping(command)
    _breakpoints(command.group("break", "list, add or remove a run's breakpoints"))
    _forks(command)
    command("replay", "debugging:replay", "drive today's engine over a recording; exit 1 if it diverges")
    bisect = command("bisect", "debugging:bisect", "find the call after which a command first fails")
    bisect.add_argument("--check", metavar="CMD", required=True)
    bisect.add_argument("--from", dest="after", metavar="SEQ", help="begin with the files as they were then")
    bisect.add_argument("--to", metavar="SEQ", help="end with them")


def _stepping(command: Commands) -> None:
    strides = command("step", "running:step", "perform the next model call or tool call, and wait")
    group = strides.add_mutually_exclusive_group()
    for stride, about in (("over", "one reply and its calls"), ("out", "the role's turn"), ("round", "the round")):
        group.add_argument(f"--{stride}", dest="stride", action="store_const", const=stride, help=f"all of {about}")
    pending = command("next", "debugging:next_action", "show, edit or skip a stopped run's next action")
    group = pending.add_mutually_exclusive_group()
    group.add_argument("--arguments", metavar="JSON|@FILE", help="in place of its own")
    group.add_argument("--skip", action="store_true", help="do not run it; for a model call, end the turn")
    group.add_argument("--result", metavar="TEXT|@FILE", help="do not run it, and give the model this")
    replace = command("replace", "debugging:replace", "replace a result that the model has not seen yet")
    replace.add_argument("text", metavar="TEXT|@FILE")
    replace.add_argument("--seq", metavar="SEQ", help="its event; by default the latest")


def _breakpoints(command: Commands) -> None:
    command("list", "debugging:breakpoints", "list them").set_defaults(verb="list")
    for verb, about in (("add", "add or turn on"), ("disable", "turn off"), ("remove", "remove these, or all")):
        parser = command(verb, "debugging:breakpoints", about)
        parser.set_defaults(verb=verb)
        parser.add_argument("specs", metavar="SPEC", nargs="*" if verb == "remove" else "+")


def _forks(command: Commands) -> None:
    fork = command("fork", "forks:fork", "make a paused run with the state and files of some event")
    fork.add_argument("--at", metavar="SEQ", help="by default, the latest event")
    fork.add_argument("--into", metavar="DIR", help="a new or empty folder; by default, one beside the original")
    fork.add_argument("--prompt", metavar="ROLE=TEXT|@FILE", action="append", default=[], help="other instructions")
    fork.add_argument("--say", metavar="TEXT", action="append", default=[], help="guidance")
    fork.add_argument("--add-node", metavar="TEXT", action="append", default=[], help="`plan` has the other edits")
    fork.add_argument("--result", metavar="TEXT|@FILE", help="in place of the result that event SEQ is")
    fork.add_argument("--no-rebuildable", action="store_true", help="leave .venv, node_modules and the like out")
    fork.add_argument("--trust", action="store_true", help="of a bundle of your own: keep what its settings allow")
    add_break_flag(fork)
    models = fork.add_argument_group("models", "Each also exists for one role, as in --executor-model.")
    for prefix in ("", "manager-", "executor-", "auditor-"):
        add_model_flags(models, prefix)
    add_cap_flags(fork)

    rewind = command("rewind", "forks:transfer", "take a run and its own folder back to an event")
    rewind.add_argument("--at", metavar="SEQ", required=True)
    apply = command("apply", "forks:transfer", "give the original folder the result of a fork or a copy")
    undo = command("undo", "forks:transfer", "undo a run's last rewind or apply")
    for verb, parser in (("rewind", rewind), ("apply", apply), ("undo", undo)):
        parser.set_defaults(verb=verb)
        parser.add_argument("--dry-run", action="store_true", help="only show the diff and the conflicts")
    for parser in (rewind, apply):
        parser.add_argument("--git", action="store_true", help="in .git too")

    compare = command("compare", "forks:compare", "show two runs side by side, from where they part")
    compare.add_argument("other", metavar="OTHER", nargs="?", help="by default, the first one's parent")
    compare.add_argument("--diff", action="store_true", help="with the diff of their files")
    compare.add_argument("--transcript", action="store_true", help="with what each did")
    best = command("best-of", "contests:best_of", "try one contract several ways, and keep the best")
    best.add_argument("count", metavar="N", nargs="?", help="without it, wait for the tries that exist and rank them")
    best.add_argument("--round", metavar="N", help="whose contract; by default the latest")
    best.add_argument("--model", metavar="PROVIDER:NAME", action="append", default=[], help="an executor; repeatable")
    best.add_argument("--max-usd", metavar="X", help="for all tries together; by default what the run has left")
    best.add_argument("--pick", action="store_true", help="only rank them, and leave the choice to `keep`")
    command("keep", "contests:keep", "keep this try, and stop the others")
