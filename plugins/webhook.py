"""Posts to a URL when a run needs you or has ended."""

import asyncio

import httpx2

from workbench.api.plugin import Notice, Options, hook

_TRIES = 3
_TOPICS = ("waiting", "ended")


@hook
async def workbench_notify(notice: Notice, options: Options) -> None:
    if notice.topic not in _topics(options):
        return
    if not (url := options.get("url")):
        raise ValueError("set url under [plugins.webhook] in settings.toml")
    run = notice.summary.model_dump(mode="json", include={"id", "title", "status", "reason", "round", "usage"})
    # Chat services read mentions and links in `text`, which holds a model's words.
    text = notice.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u200b")
    body = {"text": text, "topic": notice.topic, "detail": notice.summary.detail, "run": run}
    async with httpx2.AsyncClient(timeout=4, headers=options.get("headers")) as client:
        for attempt in range(_TRIES):
            await asyncio.sleep(attempt / 2)
            try:
                response = await client.post(url, json=body)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                problem = type(error).__name__  # its text could hold the URL, which is a secret
                continue
            if response.is_success:
                return
            problem = f"status {response.status_code}"
            if response.status_code < 500 and response.status_code != 429:
                break
    raise ConnectionError(f"the webhook was not delivered ({problem})")


def _topics(options: Options) -> list[str]:
    given = options.get("topics", _TOPICS)
    topics = [str(topic).strip().lower() for topic in ([given] if isinstance(given, str) else given)]
    if unknown := [topic for topic in topics if topic not in _TOPICS]:
        raise ValueError(f"topics under [plugins.webhook] can be {' and '.join(_TOPICS)}, not {unknown[0]!r}")
    return topics
