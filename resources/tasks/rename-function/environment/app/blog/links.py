from blog import text


def permalink(year, title):
    return f"/{year}/{text.mk(title)}/"
