"""A first look at a run's objects: how many there are, and the secrets in its credential files."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from workbench.core.encoding import decode
from workbench.core.events import Record
from workbench.exchange.bundle.refs import named
from workbench.store.objects import ObjectStore
from workbench.workspace.environment import is_secret, settings_in
from workbench.workspace.trees import Entry, read_tree

_FILES = re.compile(
    r"\.env(?:[._-].*)?|.*\.env|\.envrc|\.dev\.vars|[._]netrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.*\.(?:p12|pfx|jks|keystore|kdbx|tfstate|tfstate\.backup)"
    r"|\.?(?:credentials|secrets?)(?:\.(?:json|toml|ya?ml))?|client_secret.*\.json",
    re.IGNORECASE,
)
_SAMPLES = re.compile(r".*[._-](?:example|sample|template|dist|defaults)(?:\.\w+)?", re.IGNORECASE)
_FOLDERS = (".ssh", ".aws", ".gnupg", ".kube")
_LARGEST_SETTINGS = 1 << 20


@dataclass
class Survey:
    events: int = 0
    objects: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)  # an agent may have printed them


def holds_credentials(name: str, entry: Entry) -> bool:
    if entry.kind == "folder":
        return name in _FOLDERS
    return entry.kind == "file" and entry.size > 0 and bool(_FILES.fullmatch(name)) and not _SAMPLES.fullmatch(name)


def survey(objects: ObjectStore, records: Iterable[Record], alive: Callable[[], None]) -> Survey:
    """`alive` is called often, and may raise."""
    found, walked = Survey(), set[tuple[str, bool]]()

    def walk(tree: str, private: bool) -> None:
        if (tree, private) in walked:
            return
        walked.add((tree, private))
        alive()
        for name, entry in read_tree(objects, tree).items():
            hidden = private or holds_credentials(name, entry)
            if entry.kind == "folder":
                walk(entry.ref, hidden)
            elif entry.kind == "file" and not hidden:
                found.objects.add(entry.ref)
            elif entry.kind == "file" and entry.size <= _LARGEST_SETTINGS:
                settings = settings_in(decode(objects.get(entry.ref)) or "")
                found.secrets.update(value for key, value in settings if is_secret(key, value))

    for record in records:
        found.events += 1
        alive()
        for kind, ref in named(record.event):
            if kind == "tree":
                walk(ref, False)
            else:
                found.objects.add(ref)
    return found
