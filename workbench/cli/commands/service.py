"""Starting and stopping the service, its state, start at login, and the webhook."""

import time
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import answer
from workbench.client import Workbench
from workbench.client.describe import moment_words
from workbench.client.processes import background
from workbench.client.processes import webhook as hook
from workbench.core.errors import BadInput
from workbench.core.text import count
from workbench.store.locks import owner


def start(arguments: Namespace) -> int:
    workbench = Workbench()
    background.start(workbench)
    status(arguments)
    while arguments.stay and owner(workbench.home.service_lock):
        time.sleep(5)
    return 0


def stop(arguments: Namespace) -> int:
    ended = Workbench().stop_service()
    return answer(
        arguments.json, {"ended": ended}, "The service is stopped." if ended else "The service was not running."
    )


def status(arguments: Namespace) -> int:
    now = background.status(Workbench())
    idle = " Nobody wakes until `workbench service start`." if now.sleepers or now.pending_events else ""
    first = f", the first at {moment_words(now.next_alarm)}" if now.next_alarm else ""
    lines = [
        f"The service is running, as process {now.pid}." if now.pid else f"The service is not running.{idle}",
        f"Alarms: {count(now.sleepers, 'run')}{first}",
        f"Watching files for: {count(now.watching, 'run')}",
        f"Events to deliver: {now.pending_events}",
        f"Webhook: {now.webhook}RUN" if now.webhook else "Webhook: not listening",
        f"Start at login: {'on' if now.at_login else 'off'}",
    ]
    return answer(arguments.json, asdict(now), "\n".join([*lines, *now.problems]))


def login(arguments: Namespace) -> int:
    workbench = Workbench()
    if arguments.verb:
        background.set_start_at_login(workbench, arguments.verb == "on")
    on, entry = background.starts_at_login(workbench), background.login_entry(workbench).place
    words = f"The service starts when you log in, by {entry}." if on else "The service does not start at login."
    return answer(arguments.json, {"at_login": on, "entry": entry}, words)


def webhook(arguments: Namespace) -> int:
    workbench, verb, port = Workbench(), arguments.verb, arguments.port
    if port is not None and (verb != "on" or not port.strip().isdecimal() or len(port) > 9):
        raise BadInput("--port takes a number from 1 to 65535, and goes with `on`.")
    if verb in ("token", "rotate"):
        token = hook.token(workbench) if verb == "token" else hook.rotate_token(workbench)
        return answer(arguments.json, {"token": token}, token)
    if verb == "on":
        hook.turn_on(workbench, None if port is None else int(port))
    elif verb == "off":
        hook.turn_off(workbench)
    on, now = hook.is_on(workbench), background.status(workbench)
    if now.webhook:
        header = '"Authorization: Bearer $(workbench service webhook token)"'
        words = f"The webhook is on. To wake a run:\n  curl {now.webhook}RUN -H {header} -d 'TEXT'"
    elif on:
        words = " ".join(["The webhook is on, but not listening.", *(now.problems or ["Start the service."])])
    else:
        words = "The webhook is off."
    return answer(arguments.json, {"enabled": on, "address": now.webhook}, words)
