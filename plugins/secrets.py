"""Stops a credential from being written to a file or sent anywhere."""

import re
from collections.abc import Iterator

from workbench.api.plugin import Action, Decision, Options, hook

# Only forms that their issuers made recognisable. Guessing by entropy would stop every lock file.
_KINDS = {
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:\s|\\n)+[A-Za-z0-9+/]{40}",
    "an AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})",
    "a GitLab token": r"\bglpat-[\w-]{20,}",
    "an Anthropic key": r"\bsk-ant-[a-z]+\d\d-[\w-]{40,}",
    "an OpenAI key": r"\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48}\b)",
    "a Google API key": r"\bAIza[\w-]{35}",
    "a Slack token": r"\bxox[abprs]-\d{6,}-[\w-]{16,}",
    "a live Stripe key": r"\b[rs]k_live_[A-Za-z0-9]{20,}",
    "an npm token": r"\bnpm_[A-Za-z0-9]{36}\b",
    "a PyPI token": r"\bpypi-AgE[\w-]{50,}",
    "a Hugging Face token": r"\bhf_[A-Za-z]{34}\b",
}
_PLACEHOLDER = re.compile(r"(?i)example|(.)\1{7}")
_UPLOAD = re.compile(
    r"\b(?:curl|wget|scp|rsync|nc)\b[^|;&\n]{0,500}?(?:[@<]\s*|(?:-T|--upload-file|--post-file)[ =])\S{0,200}?"
    r"(\.env|id_rsa|id_ed25519|\.pem|\.netrc|\.npmrc|\.pypirc|credentials)(?![\w.])"
)


@hook
def workbench_guard(action: Action, options: Options) -> Decision | None:
    old = action.arguments.get("old") if action.tool == "edit_file" else None
    known = list(_texts([options.get("allow"), old]))  # an edit may keep or remove one
    for text in _texts(action.arguments):
        for kind, pattern in _KINDS.items():
            for found in re.finditer(pattern, text):
                if not _PLACEHOLDER.search(found[0]) and not any(found[0] in each for each in known):
                    mend = "Read it from the environment at run time, or use a placeholder."
                    return Decision("block", f"It holds what looks like {kind}. {mend}")
    if upload := _UPLOAD.search(str(action.arguments.get("command", ""))):
        return Decision("ask", f"It sends a file that usually holds credentials ({upload[1]}).")
    return None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
