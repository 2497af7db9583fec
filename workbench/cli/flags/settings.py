"""The flags of `init` and `settings`."""

from argparse import SUPPRESS

from workbench.cli.flags.subcommands import Commands

_VERBS = {
    "show": ("show", "show each value in force, and where it comes from"),
    "get": ("get", "print one value"),
    "set": ("set_value", "save a value in your file, or with --project in the project's"),
    "unset": ("unset", "remove a key from your file, or with --project from the project's"),
    "trust": ("trust", "use all of a project's .workbench.toml, as it is now"),
    "distrust": ("distrust", "take that back"),
}


def add_settings(command: Commands) -> None:
    init = command("init", "settings:init", "write a commented settings file: yours, or a project's", run=False)
    about = "write .workbench.toml in this folder, by default the current one"
    init.add_argument("--project", metavar="DIR", nargs="?", const=".", help=about)
    init.add_argument("folder", metavar="DIR", nargs="?", help="the same as --project DIR")
    init.add_argument("--print", action="store_true", help="print the file, and write nothing")

    settings = command("settings", "settings:show", "show, set or unset settings; trust a project's", run=False)
    settings.add_argument("--project", metavar="DIR", help="by default, the current folder")
    verbs = settings.add_subparsers(title="commands", metavar="COMMAND")
    for verb, (handler, about) in _VERBS.items():
        parser = verbs.add_parser(verb, help=about, description=about, allow_abbrev=False)
        parser.set_defaults(handler=f"settings:{handler}")
        # With no defaults, so that they may also stand before the verb.
        parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON, and nothing else")
        parser.add_argument("--project", metavar="DIR", default=SUPPRESS, help="the project's folder")
        if verb in ("get", "set", "unset"):
            parser.add_argument("key", metavar="KEY", help="such as max_usd or auditor.model")
        if verb == "set":
            parser.add_argument("values", metavar="VALUE", nargs="+", help="one, or each item of a list")
        if verb in ("trust", "distrust"):
            parser.add_argument("folder", metavar="DIR", nargs="?", help="by default, the current folder")
