import json

from workbench.agents.logins import Logins


def test_only_renewed_tokens_go_back_and_the_persons_own_renewal_wins(tmp_path):
    theirs, copy, other = tmp_path / "login.json", tmp_path / "private" / "in" / "login.json", tmp_path / "other.json"

    def login(token, expiry=1, **more):
        return json.dumps({"oauth": {"refreshToken": token, "expiresAt": expiry, "url": "theirs", **more}})

    theirs.write_text(login("one"))
    logins = Logins(tmp_path / "private", {"in/login.json": theirs, "absent": tmp_path / "absent"})
    logins.sync()
    for spoiled in ("{", "{}", login(""), login(None), login("one", url="elsewhere", hook="x")):
        copy.write_text(spoiled)
        logins.sync()
        assert theirs.read_text() == login("one")

    copy.write_text(login("two", 2))
    logins.sync()
    assert json.loads(theirs.read_text()) == json.loads(login("two", 2)) and theirs.stat().st_mode & 0o077 == 0

    copy.write_text(login("stale"))
    theirs.write_text(login("three"))
    logins.sync()
    assert copy.read_text() == theirs.read_text() == login("three")

    other.write_text(login("another"))
    copy.unlink()
    copy.symlink_to(other)
    logins.sync()
    assert theirs.read_text() == login("three")
