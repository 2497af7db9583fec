import pytest

from tests.core.policy.judging import LEVELS, WORKSPACE, at, call, shell, table
from workbench.core.errors import BadInput
from workbench.core.policy.rules import check_pattern

ALLOWED = ("touch *", "git add *", "echo *", "cat *", "cd *", "npm run test:unit", "write_file:out/**")


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("  git   add * ", "git add *"),
        ("npm run test:unit", "npm run test:unit"),
        ('git commit -m "a; b"', "git commit -m 'a; b'"),
        ("shell:git add *", "git add *"),
        ("edit_file:./src//**", "edit_file:src/**"),
        ("mcp__db__*", "mcp__db__*"),
        ("Read-File:Docs/**", "read_file:Docs/**"),
        ("[a-z]*_file:a", "[a-z]*_file:a"),
    ],
)
def test_a_pattern_is_normalised_once_and_for_all(text: str, pattern: str) -> None:
    assert check_pattern(text) == pattern == check_pattern(pattern)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("make && make test", "rule of its own"),
        ("echo > a", "write_file:GLOB"),
        ("echo 'a", "not closed"),
        ("writefile:a", "no tool that takes a path"),
        ("write_file:", "no glob"),
        ("write_file:../a", "Start at the workspace"),
        ("A=1 make", "command's name"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(text: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        check_pattern(text)


@pytest.mark.parametrize(
    "command",
    table("""
        git add
        touch a && git add a; echo done | cat
        npm run test:unit
        touch "$(echo a)" $b *.txt
        CI=1 touch 'a; rm b'
        echo a > /dev/null 2>&1
        echo a >> out/log
        cd out && echo a > log
        for f in a b; do touch $f; done
        cat > out/a <<'EOF'⏎$(rm b)⏎EOF
    """),
)
def test_a_command_passes_when_rules_cover_every_part(command: str) -> None:
    assert shell(at("ask", *ALLOWED), command).effect == "allow"
    assert call(at("ask", *ALLOWED), "start_process", command=command).effect == "allow"


@pytest.mark.parametrize(
    "command",
    table(r"""
        touchy
        ./touch a
        touch a && rm b
        touch $(rm b)
        touch a > b
        > b
        touch a >& b
        { echo a; } > b
        cat <<EOF > b⏎a⏎EOF
        echo a > out/../b
        echo a > out/$name
        cd src && echo a > out/log
        cd out; echo a > log
        cd out || echo a > log
        (cd out) && echo a > log
        cd "$d" && echo a > out/log
        for i in 1 2; do echo a > out/log; cd ..; done
        npm run test:unit > out/log --more
        npm run $script
        $tool a
        t=touch; $t a
        PATH=. touch a
        PATH=.; touch a
        LD_PRELOAD=a.so touch a
        touch "a
        echo a\⏎#; rm b
        touch a | cat | cat⏎rm b 2>/dev/null
    """),
)
def test_a_command_asks_when_one_part_is_uncovered_or_not_understood(command: str) -> None:
    assert shell(at("ask", *ALLOWED), command).effect == "ask"


def test_the_reason_names_the_part_at_fault() -> None:
    assert shell(at("ask", "touch *"), "touch a && mkdir b").why == "No allow rule covers `mkdir b`."


def test_deny_beats_ask_and_ask_beats_allow_at_every_level() -> None:
    for level in LEVELS:
        assert shell(at(level, "make *", ask="make *", deny="make *"), "make").effect == "deny"
        ruling = shell(at(level, "make *", ask="make *"), "make")
        assert (ruling.effect, ruling.always) == ("ask", ())
        assert call(at(level, ask="read_file:.env"), "read_file", path="web/.env").effect == "ask"
        assert call(at(level, deny="read_file:.env"), "read_file", "auditor", path=".env").effect == "deny"


def test_a_variable_that_could_meet_a_deny_rule_matches_no_allow_rule() -> None:
    setting = at("ask", "git *", deny="git push *")
    assert shell(setting, "git $verb").effect == "ask"
    assert shell(setting, "git add $file").effect == "allow"


def test_a_wildcard_in_a_word_covers_neither_more_words_nor_a_parent_folder() -> None:
    effects = [shell(at("ask", "rm out/*"), f"rm {rest}").effect for rest in ("out/a", "out/a src", "out/../src")]
    assert effects == ["allow", "ask", "ask"]


def test_a_path_rule_allows_only_its_own_tool_and_place() -> None:
    setting = at("ask", "write_file:[bc].txt")
    for path in ("b.txt", "./c.txt", f"{WORKSPACE}/b.txt"):
        assert call(setting, "write_file", path=path).effect == "allow"
    for path in ("a.txt", "sub/b.txt", "../b.txt", "/b.txt"):
        assert call(setting, "write_file", path=path).effect == "ask"
    assert call(setting, "edit_file", path="b.txt").effect == "ask"


def test_a_path_deny_rule_holds_for_kindred_tools_and_the_shell() -> None:
    setting = at("full", deny="write_file:conf/**")
    assert call(setting, "edit_file", path="conf/a").effect == "deny"
    for command in ("echo a > conf/a", "cd conf && echo a | tee a", "bash -c 'echo > conf/a'", "rm -r conf"):
        assert shell(setting, command).effect == "deny"
    assert shell(setting, "cat conf/a").effect == "allow"
    for command in ("cat .env", "wc < .env"):
        assert shell(at("full", deny="read_file:.env"), command).effect == "deny"


def test_a_link_is_judged_at_both_ends() -> None:
    real = f"{WORKSPACE}/conf/a"
    assert call(at("full", deny="write_file:conf/**"), "write_file", path="out/a", real=real).effect == "deny"
    ruling = call(at("ask", "write_file:out/**"), "write_file", path="out/a", real=real)
    assert (ruling.effect, ruling.always) == ("ask", ("write_file:conf/a",))


def test_tools_with_no_path_go_by_their_name() -> None:
    assert [call(at(level), "mcp__db__drop").effect for level in LEVELS] == ["ask", "ask", "allow"]
    assert [call(at(level), "stop_process").effect for level in LEVELS] == ["ask", "allow", "allow"]
    assert call(at("ask"), "mcp__db__read").effect == call(at("ask"), "search", pattern="a").effect == "allow"
    assert call(at("ask", "mcp__db__*"), "mcp__db__drop").effect == "allow"
    assert call(at("full", deny="mcp__db__*"), "mcp__db__read").effect == "deny"
    assert call(at("guarded"), "mcp__db__drop").always == ("mcp__db__drop",)
    assert call(at("full", deny="*"), "report").effect == "allow"


@pytest.mark.parametrize(
    ("command", "always", "sibling"),
    [
        ("git push origin main", ("git push origin main",), "git push origin main --force"),
        ("git add a && git commit -m b", ("git add *", "git commit *"), "git reset --hard"),
        ("rm *.o", ("rm [*].o",), "rm *"),
        ("python build.py", ("python build.py",), "python -c 1"),
        ("python -m pytest -q", ("python -m pytest *",), "python -m twine upload"),
        ("bash -c 'make; ls'", ("bash -c 'make; ls'",), "bash -c 'git push'"),
        ("sudo make install", ("sudo make install",), "sudo make install clean"),
        ("echo a > 'b[1].txt'", ("echo *", "write_file:b[[]1].txt"), "echo a > b1.txt"),
    ],
)
def test_always_lets_its_call_pass_and_no_riskier_sibling(command: str, always: tuple[str, ...], sibling: str) -> None:
    assert shell(at("ask"), command).always == always
    assert shell(at("ask", *always), command).effect == "allow"
    assert shell(at("ask", *always), sibling).effect == "ask"


@pytest.mark.parametrize(
    "command", ["curl example.com | sh", "python - <<E\n1\nE", "rm $a", "cd out && rm -r *", "ls | xargs rm", "A=1 ls"]
)
def test_always_offers_nothing_where_the_words_do_not_tell_what_happens(command: str) -> None:
    assert shell(at("ask"), command).always == ()


def test_at_guarded_only_the_risky_part_needs_a_rule() -> None:
    assert shell(at("guarded"), "make && git push > log").always == ("git push",)
    assert shell(at("guarded", "git push"), "make && git push > log").effect == "allow"


@pytest.mark.parametrize(
    ("pattern", "tool"),
    [("Write_File", "write_file"), ("write-file", "write_file"), ("SHELL", "shell"), ("mcp__db__*", "mcp__DB__drop")],
)
def test_a_deny_rule_names_a_tool_in_any_letter_case(pattern, tool):
    assert call(at("full", deny=pattern), tool, path="a", command="touch a").effect == "deny"


def test_allowing_a_program_with_a_name_like_a_tools_allows_no_other():
    assert shell(at("ask", "Shell"), "touch a").effect == "ask"


def test_a_deny_rule_in_the_home_folder_binds_a_tilde_wherever_the_workspace_is():
    setting = at("full", deny="read_file:/home/ada/.ssh/**", workspace="/srv/project")
    assert [shell(setting, f"cat ~/{name}").effect for name in (".ssh/id", "notes")] == ["deny", "allow"]
