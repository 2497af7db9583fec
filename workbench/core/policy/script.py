"""Finds every simple command in a script, with its redirects and the folder that it runs in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from workbench.core.policy.command import UNKNOWN, Command, Folders, TooComplex, Word, among, moved, operands
from workbench.core.policy.grammar import Budget, substitutions, tree_of, without_heredocs
from workbench.core.policy.words import USUAL_VALUES, alternatives, is_harmless, read_word

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 60
_MOST_FOLDERS = 8
_MOST_FEEDERS = 6
_UNREADABLE = "the shell syntax could not be read for certain"
_SIMPLE = among("command declaration_command unset_command variable_assignment variable_assignments")
_REDIRECTS = among("file_redirect heredoc_redirect herestring_redirect")
_CHAINS = among("list pipeline negated_command")
_OWN_SHELL = among("subshell command_substitution process_substitution function_definition")
_REPEATED = among("for_statement c_style_for_statement while_statement function_definition")
_LOOSE = among("word string raw_string concatenation number command_name simple_expansion")
_TEXTS = among("word regex extglob_pattern string_content")
_KEYWORDS = among("if then elif else fi while until do done ! { } coproc")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[.*?\])?\+?=(.*)", re.DOTALL)


def read_script(text: str, budget: Budget, folders: Folders = (".",)) -> list[Command]:
    """In the order in which they start. Raises TooComplex."""
    reader = _Reader(budget, folders)
    reader.script(text)
    return reader.commands


@dataclass
class _Parts:
    """What belongs to one command, which the grammar spreads over several nodes."""

    words: list["Node"] = field(default_factory=list)
    writes: list[Word] = field(default_factory=list)
    reads: list[Word] = field(default_factory=list)
    stdin: str = ""
    then: list["Node"] = field(default_factory=list)  # the rest of a heredoc's first line


class _Reader:
    def __init__(self, budget: Budget, folders: Folders) -> None:
        self.commands: list[Command] = []
        self._budget, self._text, self._depth = budget, "", 0
        self._here = folders
        self._left: list[str | None] = []  # where the shell still is if a cd failed
        self._variables = dict(USUAL_VALUES)
        self._piped: tuple[Command, ...] = ()

    def script(self, text: str) -> None:
        outer, here, start = self._text, self._here, len(self.commands)
        root = tree_of(text, self._budget)
        broken = root.has_error
        if broken and "<<" in text:
            text, bodies = without_heredocs(text)
            root = tree_of(text, self._budget)
            self._scan("\n".join(bodies))
        self._text = text
        self._walk(root)
        if broken:
            self.commands[start:] = [replace(command, doubt=_UNREADABLE) for command in self.commands[start:]]
            self._doubt(text, _UNREADABLE)
        self._text, self._here = outer, here

    def _walk(self, node: "Node", redirects: Sequence["Node"] = ()) -> None:
        self._budget.spend()
        self._depth += 1
        if self._depth > _DEEPEST:
            raise TooComplex
        kind = node.type
        if kind == "redirected_statement":
            self._redirected(node, redirects)
        elif kind in _SIMPLE:
            self._simple([node] if kind == "variable_assignment" else node.children, redirects)
        elif kind in _CHAINS:
            self._sequence(self._links(node), redirects)
        elif kind in _REDIRECTS:
            self._simple([node], redirects)
        elif (kind == "command_substitution" and self._raw(node).lstrip().startswith("`")) or kind in _TEXTS:
            self._scan(self._raw(node))
        elif kind == "comment" and self._text.endswith("\\\n", 0, node.start_byte):
            self._doubt(self._raw(node), _UNREADABLE)
        else:
            self._compound(node, redirects)
        self._depth -= 1

    def _redirected(self, node: "Node", outer: Sequence["Node"]) -> None:
        body = node.child_by_field_name("body")
        redirects = [*(child for child in node.children if child != body), *outer]
        if body:
            self._walk(body, redirects)
        else:
            self._simple([], redirects)

    def _compound(self, node: "Node", redirects: Sequence["Node"]) -> None:
        then = self._command([], redirects) if redirects else []
        here, left, kind = self._here, len(self._left), node.type
        if kind in _REPEATED and re.search(r"\b(cd|pushd)\b", self._raw(node)):
            self._may_be_in([None])
        if variable := node.child_by_field_name("variable"):
            first = node.children_by_field_name("value")[:1]
            self._assign(self._raw(variable), self._word(first).text or UNKNOWN, self._raw(node))
        if kind == "test_command":
            words = tuple(Word(text, sure="$" not in text) for text in self._raw(node).split())
            misread = re.match(r"\[\s.*[<>|&;]", self._raw(node), re.DOTALL)
            self.commands.append(Command(self._raw(node), words, self._here, doubt=_UNREADABLE if misread else ""))
        if kind == "ERROR":
            self._salvage(node)
        else:
            self._sequence(node.children)
        if kind in _OWN_SHELL:
            self._here = here
            if kind == "function_definition" and self._left[left:]:
                self._may_be_in([None])
            del self._left[left:]
        self._after_heredoc(then, len(self.commands) - 1)

    def _links(self, node: "Node") -> list["Node"]:
        """A long chain is a deep tree, which is flattened here without recursion."""
        links, pending = [], [node]
        while pending:
            link = pending.pop()
            if link.type == node.type:
                pending += reversed(link.children)
            else:
                links.append(link)
        return links

    def _sequence(self, nodes: Sequence["Node"], redirects: Sequence["Node"] = ()) -> None:
        self._budget.spend(steps=len(nodes) // 4)
        piped, left, start, sign = self._piped, len(self._left), len(self.commands), "&&"
        before = self._here
        for node in nodes:
            if not node.is_named:
                sign = node.type
                continue
            if sign in ("|", "|&"):
                self._piped, self._here = tuple(self.commands[start:][-_MOST_FEEDERS:]) or piped, before
            elif sign != "&&":
                self._may_be_in(self._left[max(left, len(self._left) - _MOST_FOLDERS - 1) :])
            before, sign = self._here, ""
            self._walk(node, redirects if node == nodes[-1] else ())
        if any(node.type in ("||", "|", "|&", "!") for node in nodes):
            self._may_be_in(self._left[left:])
        self._piped = piped

    def _salvage(self, node: "Node") -> None:
        """Bash runs the lines before a syntax error, and the grammar may be wrong about the error."""
        self._budget.spend(steps=node.child_count)
        loose: list[Node] = []
        for child in node.children:
            if child.type in _LOOSE:
                loose.append(child)
                continue
            self._simple(loose, ())
            loose = []
            self._walk(child)
        self._simple(loose, ())

    def _simple(self, nodes: Sequence["Node"], redirects: Sequence["Node"]) -> None:
        lines: list[list[Node]] = [[]]
        for node in nodes:
            # After a long pipe, the grammar can take the next line for more arguments.
            if lines[-1] and "\n" in self._gap(lines[-1][-1], node):
                lines.append([])
            if node.type != "comment":
                lines[-1].append(node)
        for line in lines:
            start = len(self.commands)
            self._after_heredoc(self._command(line, redirects if line is lines[-1] else ()), start)

    def _after_heredoc(self, nodes: Sequence["Node"], start: int) -> None:
        piped, self._piped = self._piped, tuple(self.commands[start:][-_MOST_FEEDERS:]) if nodes else ()
        self._sequence(nodes)
        self._piped = piped

    def _command(self, nodes: Sequence["Node"], redirects: Sequence["Node"]) -> list["Node"]:
        if not (everything := [*nodes, *redirects]):
            return []
        parts, start = _Parts(), len(self.commands)
        for node in everything:
            self._sort(node, parts)
        source = self._text[everything[0].start_byte : everything[-1].end_byte]
        fed_by = (*self._piped, *self.commands[start:][-_MOST_FEEDERS:])
        words, doubt = self._words(parts.words)
        if words or parts.writes or parts.reads or doubt:
            writes, reads = tuple(parts.writes), tuple(parts.reads)
            self.commands.append(Command(source, words, self._here, writes, reads, parts.stdin, fed_by, doubt))
            self._follow(self.commands[-1])
        return parts.then

    def _sort(self, node: "Node", parts: _Parts) -> None:
        if node.type == "heredoc_redirect":
            self._heredoc(node, parts)
        elif node.type in _REDIRECTS:
            self._redirect(node, parts)
        else:
            parts.words.append(node)
            if node.type == "variable_assignment":
                self._sequence(node.children)
            else:
                self._walk(node)

    def _redirect(self, node: "Node", parts: _Parts) -> None:
        sign = next((child.type for child in node.children if not child.is_named), "")
        named = [child for child in node.named_children if child.type != "file_descriptor"]
        self._sequence(named)
        groups = self._groups(named)
        target = self._word(groups.pop(0)) if groups and not sign.endswith("-") else Word("/dev/null")
        if groups and "\n" in self._gap(named[0], named[-1]):
            self._doubt(self._raw(node), _UNREADABLE)
        parts.words += [child for group in groups for child in group]  # arguments may follow a redirect
        copies = sign.endswith("&") and re.fullmatch(r"\d*-?", target.text) and target.sure
        if sign == "<<<":
            parts.stdin = target.text
        elif not copies and not (named and named[0].type == "process_substitution"):
            (parts.writes if ">" in sign else parts.reads).append(target)

    def _heredoc(self, node: "Node", parts: _Parts) -> None:
        quoted = False
        for index, child in enumerate(node.children):
            if child.type == "heredoc_start":
                quoted = bool(re.search(r"""['"\\]""", self._raw(child)))
                if re.search(r"[;&|<>()]", self._raw(child)):
                    self._doubt(self._raw(node), _UNREADABLE)
            elif child.type == "heredoc_body":
                parts.stdin = self._raw(child)
                self._scan("" if quoted else parts.stdin)
            elif child.type in _REDIRECTS or node.field_name_for_child(index) == "argument":
                self._sort(child, parts)
            elif child.type not in ("heredoc_end", "file_descriptor"):
                parts.then.append(child)

    def _words(self, nodes: Sequence["Node"]) -> tuple[tuple[Word, ...], str]:
        words: list[Word] = []
        doubt = ""
        for group in self._groups(nodes):
            word = self._word(group)
            declares = not words or words[0].text in ("export", "declare", "local", "readonly", "typeset")
            assigns = declares and _ASSIGNMENT.match(self._raw(group[0])) and _ASSIGNMENT.match(word.text)
            if assigns:
                self._variables[assigns[1]] = assigns[2]
                if not is_harmless(assigns[1]) or "$(" in assigns[2] or "`" in assigns[2]:
                    doubt = f"setting {assigns[1]} can change what runs"
            if not words and word.text in _KEYWORDS:
                doubt = _UNREADABLE
            elif words or not assigns:
                words += alternatives(word)
        self._budget.spend(sum(len(word.text) for word in words), len(words) // 4)
        if words and not words[0].sure:
            doubt = "the command's name comes from an expansion"
        return tuple(words), doubt

    def _assign(self, name: str, value: str, source: str) -> None:
        self._variables[name] = value
        if not is_harmless(name):
            self._doubt(source, f"setting {name} can change what runs")

    def _follow(self, command: Command) -> None:
        if command.name in ("cd", "pushd", "popd"):
            target = (operands(command.arguments) or ["~" if command.name == "cd" else "-"])[0]
            self._left += self._here
            self._here = moved(self._here, None if target == "-" else target)
            if any(word.wild or not word.sure for word in command.words):
                self._may_be_in([None])
        elif command.name == "eval" or (command.name in ("builtin", "command", "time") and "cd" in command.arguments):
            self._may_be_in([None])
        elif command.name == "read":
            for name in operands(command.arguments, ("-d", "-p", "-n", "-t", "-u")):
                self._assign(name, UNKNOWN, command.source)

    def _may_be_in(self, folders: Sequence[str | None]) -> None:
        here = tuple(dict.fromkeys((*self._here, *folders)))
        self._here = here if len(here) <= _MOST_FOLDERS else (here[0], None)

    def _scan(self, text: str) -> None:
        for inner in substitutions(text):
            self.script(inner)

    def _doubt(self, source: str, doubt: str) -> None:
        self.commands.append(Command(source, doubt=doubt))

    def _groups(self, nodes: Sequence["Node"]) -> list[list["Node"]]:
        """Nodes with no space between them are one word."""
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and not self._gap(groups[-1][-1], node):
                groups[-1].append(node)
            else:
                groups.append([node])
        return groups

    def _gap(self, first: "Node", second: "Node") -> str:
        return self._text[first.end_byte : second.start_byte].replace("\\\n", "")

    def _word(self, nodes: Sequence["Node"]) -> Word:
        return read_word(nodes, self._text, self._variables)

    def _raw(self, node: "Node") -> str:
        return self._text[node.start_byte : node.end_byte]
