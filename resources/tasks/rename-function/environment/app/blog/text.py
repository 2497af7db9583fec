import re


def shout(title):
    return title.upper()


def mk(title):
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")
