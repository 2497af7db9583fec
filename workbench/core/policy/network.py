"""Commands that send data to another machine."""

import re
from collections.abc import Sequence

from workbench.core.policy.command import Command, among, has_flag, operands, values
from workbench.core.policy.embedded import runs_its_input
from workbench.core.policy.wrappers import wrapped

_LOOPBACK = re.compile(r"([\w.-]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?", re.IGNORECASE)
_DOWNLOADERS = among("curl wget http https xh")
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CURL_BODY = re.compile(r"-[dFT]|--(data(-\w+)?|form(-string)?|json|upload-file)")
_CURL_VALUED_LETTERS = "AbcCdDeEFHKmoQrTuUwxXyYz"
_CURL_VALUED = re.compile(
    r"--(header|output|request|user|user-agent|cookie|cookie-jar|write-out|max-time|connect-timeout|retry|retry-delay"
    r"|retry-max-time|referer|cacert|cert|key|proxy|noproxy|resolve|dump-header|unix-socket|max-redirs|oauth2-bearer)"
)
_WGET_BODY = ("--post-data", "--post-file", "--body-data", "--body-file")


def is_loopback(address: str) -> bool:
    authority = re.split(r"[/?#]", re.sub(r"^\w+://", "", address))[0].rpartition("@")[2]
    host = authority if authority == "::1" else re.sub(r":[^:\]]*$", "", authority)
    return bool(_LOOPBACK.fullmatch(host)) or authority.startswith(":")


def sends_data(command: Command) -> bool:
    name, arguments = command.name, command.arguments
    for word in command.writes:
        if (device := re.match(r"/dev/(?:tcp|udp)/([^/]+)", word.text)) and not is_loopback(device[1]):
            return True
    if name == "curl":
        return _curl_sends(arguments)
    if name == "wget":
        sends = has_flag(arguments, "", *_WGET_BODY) or _mutates(values(arguments, "--method"))
        return sends and _any_remote(operands(arguments, (*_WGET_BODY, "--method", "--header", "-O", "-o", "-T", "-t")))
    if name in ("http", "https", "xh"):
        return _httpie_sends(command)
    if name in ("nc", "ncat", "netcat", "telnet"):
        hosts = operands(arguments, ("-w", "-p", "-q", "-i", "-s", "-e", "-c"))[:1]
        return not has_flag(arguments, "zl") and _any_remote(hosts)
    if name == "socat":
        return _any_remote(re.findall(r"(?i)\b(?:tcp|udp|ssl|openssl)[46]?(?:-connect)?:([^:]+)", " ".join(arguments)))
    return False


def reaches_a_host(command: Command) -> bool:
    name, paths = command.name, operands(command.arguments, ("--exclude", "--include", "--chown", "--filter"))
    if name in ("rsync", "scp", "rclone"):
        return any(re.match(r"[^/:\s]+:", path) for path in paths)
    return name in ("ssh", "sftp", "ftp", "lftp", "mosh", "ssh-copy-id", "sshpass", "sshfs") and bool(paths)


def runs_a_download(command: Command) -> bool:
    if not command.fed_by or not runs_its_input(command) or command.stdin:
        return False
    feeders = [layer for feeder in command.fed_by for layer in (feeder, *wrapped(feeder))]
    return any(feeder.name in _DOWNLOADERS for feeder in feeders)


def _curl_sends(arguments: Sequence[str]) -> bool:
    options: list[tuple[str, str]] = []
    addresses = []
    rest = iter(arguments)
    for argument in rest:
        if short := re.fullmatch(rf"(?s)-(?!-)[^{_CURL_VALUED_LETTERS}]*([{_CURL_VALUED_LETTERS}])(.*)", argument):
            options.append((f"-{short[1]}", short[2] or next(rest, "")))
        elif argument.startswith("--"):
            option, sign, value = argument.partition("=")
            valued = not sign and (_CURL_VALUED.fullmatch(option) or _CURL_BODY.fullmatch(option))
            options.append((option, next(rest, "") if valued else value))
            addresses += [value] if option == "--url" and sign else []
        elif not argument.startswith("-"):
            addresses.append(argument)
    bodies = [value for option, value in options if _CURL_BODY.fullmatch(option)]
    queries = any(re.fullmatch(r"-[sSLf]*G[sSLf]*|--get", word) for word in arguments) and "@" not in "".join(bodies)
    methods = [value for option, value in options if option in ("-X", "--request")]
    return (_mutates(methods) or (bool(bodies) and not queries)) and _any_remote(addresses)


def _httpie_sends(command: Command) -> bool:
    words = operands(command.arguments, ("-a", "--auth", "-o", "--output"))
    methods = [words.pop(0)] if words and words[0].upper() in (*_SAFE_METHODS, "POST", "PUT", "PATCH", "DELETE") else []
    fields = any(re.match(r"[\w\[\].-]*(:=|=(?!=)|@)", word) for word in words[1:])
    piped = bool(command.stdin or command.reads or command.fed_by)
    return (_mutates(methods) or fields or piped) and _any_remote(words[:1])


def _mutates(methods: Sequence[str]) -> bool:
    return any(method.upper() not in _SAFE_METHODS for method in methods)


def _any_remote(addresses: Sequence[str]) -> bool:
    return not all(map(is_loopback, addresses))
