"""Programs that are risky by their name and subcommand alone."""

import re
from dataclasses import dataclass
from functools import cache

from workbench.core.policy.command import Command, among, operands


@dataclass(frozen=True)
class Risk:
    does: str  # completes a sentence that starts with the command
    outside: bool = False  # it needs credentials, sockets or rights that the sandbox withholds
    local: bool = False  # it harms only files, so it is harmless in a throw-away view


PUSH = Risk("pushes to a remote repository", outside=True)
PUBLISH = Risk("publishes a package or a release", outside=True)
DEPLOY = Risk("deploys or changes live infrastructure", outside=True)
CLOUD = Risk("changes or deletes cloud resources", outside=True)
FORGE = Risk("changes something on a code host", outside=True)
PRIVILEGE = Risk("runs with raised privileges", outside=True)
MAIL = Risk("sends mail", outside=True)
TUNNEL = Risk("opens this machine to the internet")
DATABASE = Risk("destroys data in a database")
DISK = Risk("can erase a disk or stop the machine", outside=True)
CONTAINERS = Risk("deletes containers, images or volumes", outside=True)
SYSTEM = Risk("changes the system, and no sandbox confines it")

_JS = "npm pnpm yarn bun"
_CHANGES = "create|delete|destroy|update|deploy|remove|rm|set|start|stop|restart|reset|purge|upload|cp|mv|rsync|add"

# Programs, and a regular expression for the start of their operands.
_RISKY = (
    (PUSH, "git", r"(lfs |subtree )?push|send-pack|svn dcommit"),
    (PUSH, "hg jj dvc", r"(git )?push"),
    (MAIL, "git", "send-email"),
    (MAIL, "mail mailx sendmail mutt msmtp swaks", ""),
    (PUBLISH, f"{_JS} lerna changeset", r"(npm |workspaces? \S+ |run )?(publish|unpublish|deprecate|release)"),
    (PUBLISH, "cargo uv poetry flit hatch pdm rye maturin deno jsr vsce ovsx dart flutter", r"(pub )?(publish|yank)"),
    (PUBLISH, "twine cabal conan anaconda", "upload"),
    (PUBLISH, "gem nuget dotnet pod helm", r"(nuget |trunk )?(push|yank)"),
    (PUBLISH, "docker podman buildah docker-compose", r"(image |compose |manifest )?push"),
    (PUBLISH, "mvn mvnw gradle gradlew sbt mix", r"(\S+ )*(\S*:|hex\.)?(deploy|publish(?!\w*Local)\w*|perform)"),
    (PUBLISH, "semantic-release release-it gh-pages", ""),
    (PUBLISH, "goreleaser", "release"),
    (PUBLISH, "hf huggingface-cli", "upload"),
    (DEPLOY, f"{_JS} make just task rake", r"(run )?(deploy|publish)([:_-]\S+)?"),
    (DEPLOY, "terraform tofu terragrunt", r"apply|destroy|import|taint|state (rm|mv|push)"),
    (DEPLOY, "pulumi cdk sam serverless sls sst kamal cap eb", r"(\S+ )?(up|deploy|destroy|remove|delete)"),
    (DEPLOY, "helm", "install|upgrade|uninstall|delete|rollback"),
    (
        DEPLOY,
        "kubectl oc",
        "apply|create|delete|replace|patch|edit|scale|drain|cordon|set|label|annotate|exec|cp|run|expose"
        "|rollout (restart|undo)",
    ),
    (DEPLOY, "vercel", r"$|deploy|promote|rollback|remove|rm"),
    (
        DEPLOY,
        "netlify firebase fly flyctl wrangler railway heroku supabase mkdocs",
        r"(\S+[ :])?((gh-)?deploy|publish|up|destroy|delete|push)",
    ),
    (DEPLOY, "ansible-playbook", ""),
    (CLOUD, "gcloud gsutil az doctl eksctl s3cmd", rf"(\S+ ){{0,4}}({_CHANGES}|rb)(-\S+)?"),
    (
        CLOUD,
        "aws",
        rf"\S+ ({_CHANGES}|rb|mb|sync|put|terminate|modify|run|invoke|send|publish|attach|detach|reboot)(-\S+)?",
    ),
    (PUBLISH, "gh glab", r"(release|gist) (create|upload|edit|delete)"),
    (
        FORGE,
        "gh glab",
        r"\S+ (create|merge|close|reopen|comment|review|edit|delete|archive|rename|fork|set|run|rerun|cancel|add)",
    ),
    (PRIVILEGE, "sudo su doas pkexec runuser chroot nsenter", ""),
    (TUNNEL, "ngrok cloudflared localtunnel", "http|tcp|tunnel|$"),
    (DATABASE, "dropdb dropuser", ""),
    (DATABASE, "mysqladmin", "drop"),
    (DATABASE, "redis-cli valkey-cli", r"(\S+ )*(?i:flushall|flushdb)"),
    (DATABASE, "prisma", "migrate reset"),
    (DATABASE, "rails rake", r"db:(drop|reset|purge)"),
    (DATABASE, "python python3 manage.py django-admin", r"(\S*manage\.py )?(flush|reset_db)"),
    (DATABASE, "php", r"artisan (migrate:(fresh|reset)|db:wipe)"),
    (DISK, "mkfs mkswap wipefs fdisk sfdisk parted blkdiscard shutdown reboot poweroff halt", ""),
    (CONTAINERS, "docker podman", r"rmi?|\S+ (rm|prune)"),
)
_SYSTEM = (
    (
        SYSTEM,
        "apt apt-get dnf yum zypper apk brew snap flatpak port",
        "install|reinstall|add|del|remove|uninstall|purge|autoremove|(dist-|full-)?upgrade",
    ),
    (SYSTEM, "systemctl service launchctl", r"(\S+ )?(start|stop|restart|reload|enable|disable|mask|load|unload)"),
    (SYSTEM, "useradd userdel usermod groupadd passwd chsh iptables nft ufw modprobe umount killall pkill", ""),
    (SYSTEM, "mount", r"\S+"),
    (SYSTEM, "pipx cargo gem", "install|uninstall"),
    (SYSTEM, "uv", "tool (un)?install"),
)
_VALUED = among(
    "-n --namespace --context --kubeconfig --profile --region --project --prefix --filter -C -R --repo -f --file "
    "--cwd --workspace --endpoint-url"
)


def listed_risk(command: Command, confined: bool) -> Risk | None:
    name = "mkfs" if command.name.startswith("mkfs.") else command.name
    if not (entries := _entries(confined).get(name)):
        return None
    start = " ".join(word.replace(" ", "_") for word in operands(command.arguments, _VALUED)[:8])
    return next((risk for risk, pattern in entries if not pattern or re.match(rf"({pattern})( |$)", start)), None)


@cache
def _entries(confined: bool) -> dict[str, list[tuple[Risk, str]]]:
    entries: dict[str, list[tuple[Risk, str]]] = {}
    for risk, names, pattern in _RISKY if confined else (*_RISKY, *_SYSTEM):
        for name in names.split():
            entries.setdefault(name, []).append((risk, pattern))
    return entries
