"""Records each verified round as a commit on the branch workbench/RUN.

It writes objects and that one ref, and leaves HEAD, the index and the files alone. It does not start git, which would
run the hooks and filters of a repository that the agent can write, outside the sandbox.
"""

import os
import stat
import time
from collections.abc import Iterator

from dulwich.errors import NotGitRepository
from dulwich.ignore import IgnoreFilterManager
from dulwich.index import commit_tree
from dulwich.object_store import iter_tree_contents
from dulwich.objects import S_ISGITLINK, Blob, Commit, ObjectID
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from workbench.api.plugin import Files, VerifiedRound, hook

_AUTHOR = b"Horizon Workbench <workbench@localhost>"
_blobs: dict[tuple[str, str], ObjectID] = {}  # by repository and version, so that a round reads only what is new


@hook
def workbench_round_verified(verified: VerifiedRound) -> str:
    try:
        repo = Repo(verified.workspace)
    except NotGitRepository:
        return "no commit, since the workspace is not the top of a git repository"
    with repo:
        branch = f"workbench/{verified.run}"
        ref = Ref(f"refs/heads/{branch}".encode())
        if ref in repo.refs.follow(HEADREF)[0]:
            return f"no commit, since {branch} is checked out"
        tip = repo.refs.follow(ref)[1]
        parent = tip or repo.refs.follow(HEADREF)[1]
        last = repo[parent] if parent else None
        tree = commit_tree(
            repo.object_store, _entries(repo, verified.files, last if isinstance(last, Commit) else None)
        )
        if isinstance(last, Commit) and last.tree == tree:
            return "no commit, since nothing changed"
        commit = _commit(verified, tree, parent)
        repo.object_store.add_object(commit)
        if not (repo.refs.set_if_equals(ref, tip, commit.id) if tip else repo.refs.add_if_new(ref, commit.id)):
            raise RuntimeError(f"{branch} was moved meanwhile")
        return f"committed {commit.id[:10].decode()} on {branch}"


def _commit(verified: VerifiedRound, tree: ObjectID, parent: ObjectID | None) -> Commit:
    criteria = "\n".join(f"- {text}" for text in verified.criteria)
    body = f"Verified in round {verified.number} of run {verified.run}:\n{criteria}"
    commit = Commit()
    commit.tree, commit.parents = tree, [parent] if parent else []
    commit.author = commit.committer = _AUTHOR
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = time.localtime().tm_gmtoff
    commit.message = f"{verified.title}\n\n{body}\n".replace("\0", "").encode()
    return commit


def _entries(repo: Repo, files: Files, last: Commit | None) -> Iterator[tuple[bytes, ObjectID, int]]:
    """What `git add --all` would stage, with submodules and files too large for a snapshot as they were."""
    tracked = {entry.path: entry for entry in iter_tree_contents(repo.object_store, last.tree if last else None)}
    yield from ((path, entry.sha, entry.mode) for path, entry in tracked.items() if S_ISGITLINK(entry.mode))
    found, ignored = list(files.walk()), IgnoreFilterManager.from_repo(repo)
    nested = {f"{file.path}/".partition("/.git/")[0] + "/" for file in found if "/.git/" in f"{file.path}/"}
    for file in found:
        path = os.fsencode(file.path)
        if ".git" in file.path.lower().split("/") or file.path.startswith(tuple(nested)):
            continue
        if not file.version:
            yield from [(path, tracked[path].sha, tracked[path].mode)] if path in tracked else []
        elif path in tracked or not ignored.is_ignored(file.path):
            key = (repo.path, file.version)
            if key not in _blobs or _blobs[key] not in repo.object_store:
                blob = Blob.from_string(os.fsencode(file.link) if file.link else files.read(file.path) or b"")
                repo.object_store.add_object(blob)
                _blobs[key] = blob.id
            yield path, _blobs[key], stat.S_IFLNK if file.link else stat.S_IFREG | (0o755 if file.executable else 0o644)
