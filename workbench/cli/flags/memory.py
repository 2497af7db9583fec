"""The commands for memory across runs."""

from argparse import ArgumentParser

from workbench.cli.flags.subcommands import Commands

_KINDS = ("fact", "lesson", "skill")
_STATUSES = ("proposed", "approved", "rejected", "retracted", "superseded")


def add_memory(command: Commands) -> None:
    group = command.group("memory", "facts, lessons and skills that later runs are told of")

    def verb(name: str, about: str, ids: str = "", scope: str = "") -> ArgumentParser:
        parser = group(name, f"memory:{name}_items", about, run=False)
        if ids:
            parser.add_argument("ids", metavar="ID", nargs=1 if ids == "one" else "+")
        if scope:
            where = parser.add_mutually_exclusive_group()
            where.add_argument("--project", metavar="DIR", help=f"this workspace; by default {scope}")
            where.add_argument("--user", action="store_true", help="your own scope, which every run sees")
        return parser

    listing = verb("list", "list the proposals and what is approved", scope="every scope")
    search = verb("search", "find items, best first", scope="every scope")
    search.add_argument("words", metavar="WORD", nargs="+")
    for each in (listing, search):
        each.add_argument("--kind", choices=_KINDS, type=str.lower)
        each.add_argument("--status", choices=_STATUSES, type=str.lower)
        each.add_argument("--all", action="store_true", help="also what was rejected, retracted or superseded")
    verb("show", "show an item, its source events and the calls that used it", "one")
    add = verb("add", "add an item, approved at once", scope="this folder")
    add.add_argument("text", metavar="TEXT|@FILE", help="for a skill, when to use it")
    add.add_argument("--kind", choices=_KINDS, type=str.lower, help="by default a lesson")
    add.add_argument("--pin", action="store_true")
    edit = verb("edit", "change an item, or move it to another scope", "one", "where it is")
    edit.add_argument("text", metavar="TEXT|@FILE", nargs="?")
    for each in (add, edit):
        each.add_argument("--name", help="of a skill")
        each.add_argument("--body", metavar="TEXT|@FILE", help="a skill's instructions")
    verb("pin", "put an item first in every retrieval of its scope", "one").add_argument("--off", action="store_true")
    approve = verb("approve", "let later runs be told of these", "many")
    approve.add_argument("--keep", choices=("this", "both"), type=str.lower, help="settle its contradictions")
    for name, about in (("reject", "turn down proposals"), ("retract", "withdraw approved items")):
        verb(name, about, "many").add_argument("--reason", default="")
    auto = verb("auto", "show or set automatic approval for a scope", scope="this folder")
    auto.add_argument("switch", nargs="?", choices=("on", "off"), type=str.lower)
    verb("export", "write the items to a JSON file", scope="every scope").add_argument("file", metavar="FILE")
    load = verb("import", "read an export, a SKILL.md or a list of notes, as proposals", scope="the file's own")
    load.add_argument("file", metavar="FILE")
    load.add_argument("--approve", action="store_true", help="approve them; an export's items keep their status")
