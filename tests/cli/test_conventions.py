import json
import shlex

import click
import pytest

from memorytalk.cli.output import table
from memorytalk.cli.root import cli

TOUR = """
version | completion zsh | server status | server logs | user add {name} | user list | user show {name} | user whoami
user set {name} --email a@example.com | user passwd {name} --password secret-enough | key create | key list
work list --all | work show {work} | work set {work} --goal New | work tell {work} Hi | work inbox {work} --ack
work manager {work} | work columns {work} --add Two | work trace {work} | work touch {work} | work users {work}
work leave {work} | work servers | work attach {work} cat:// | work worklets {work} | work send {work} w1 hi
work key {work} w1 Enter | work screen {work} | work resume {work} | work move {work} w1 Two | work detach {work} w1
work note {work} Halfway | memory add Tabs | memory list | memory search tabs | memory prune | memory export
"""


def commands(group):
    for command in group.commands.values():
        yield from commands(command) if isinstance(command, click.Group) else [command]


def test_every_command_has_help_and_takes_the_shared_options():
    for command in commands(cli):
        options = {name for param in command.params for name in param.opts}
        assert options >= {"--json", "--server", "--user", "--token", "--work"}, command.name
        assert command.help, command.name


@pytest.mark.parametrize("form", ["text", "json"])
def test_commands_print_text_for_people_and_json_for_programs(run, work, form):
    for line in TOUR.strip().replace("\n", "|").split("|"):
        result = run(*["--json"] * (form == "json"), *shlex.split(line.format(work=work[-8:], name=form)))
        assert (result.exit_code, result.stderr, bool(result.stdout)) == (0, "", True), line
        if form == "json":
            json.loads(result.stdout)


def test_shared_options_stand_before_between_or_after_the_subcommands(run):
    run("user", "add", "alice")
    for at in range(3):
        words = ["user", "whoami"]
        words[at:at] = ["--json", "--user", "alice"]
        assert json.loads(run(*words).stdout)["name"] == "alice"


def test_a_refusal_exits_1_with_its_cause_and_the_next_step(run):
    result = run("work", "show", "nothing")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        "error (not_found): There is no work 'nothing'.",
        "hint: See `memory.talk work list --all`.",
    ]
    assert json.loads(run("work", "show", "nothing", "--json").stderr)["error"] == "not_found"


def test_wrong_usage_exits_2(run, work):
    for words in (["work", "create"], ["work", "set", work], ["wrok"], ["work", "tell", work, "@/no/such/file"]):
        assert run(*words).exit_code == 2


def test_no_server_exits_3_and_says_how_to_start_one(instance):
    (instance.home / "credentials.json").parent.mkdir()
    (instance.home / "credentials.json").write_text('{"": []}')
    result = instance.run("work", "list")
    assert (result.returncode, "server start" in result.stderr) == (3, True)


@pytest.mark.parametrize("wait", ["-1000", "nan", "inf", "1e30"])
def test_an_impossible_wait_is_refused_by_name(run, work, wait):
    result = run("work", "inbox", work, "--wait", wait)
    assert (result.exit_code, "wait" in result.stderr) == (1, True)


def test_a_server_address_with_an_unknown_protocol_is_not_guessed_at(run, shared):
    result = run("work", "list", "--server", shared.url.replace("http", "htps"))
    assert (result.exit_code, "http://host:port" in result.stderr) == (1, True)


def test_an_id_that_looks_like_a_route_is_not_found(run, work):
    for words in (["work", "show", f"{work}/inbox"], ["work", "detach", work, "w1/screen"]):
        assert "error (not_found)" in run(*words).stderr


def test_text_comes_from_a_file_from_standard_input_or_as_typed(data, work, tmp_path):
    (tmp_path / "note").write_bytes("\ufeff第一行\r\nsecond\r\n".encode())
    texts = {f"@{tmp_path}/note": "第一行\nsecond", "@-": "piped", "@@bob": "@bob", "-n x": "-n x", "--x=1": "--x=1"}
    for given, meant in texts.items():
        assert data("work", "tell", work, given, stdin="piped\n")["subject"] == meant


def test_acknowledging_marks_only_what_was_printed(data, work):
    for text in "ab":
        data("work", "tell", work, text)
    for expected in (["a"], ["b"], []):
        items = data("work", "inbox", work, "--unread", "--ack", "--limit", "1", "--wait", "0.05")
        assert [item["subject"] for item in items] == expected


def test_tables_align_chinese_and_accents():
    rows = [["小明", "a"], ["zoe\u0308", "b"], ["alice", "c"]]
    assert table(["by", "x"], rows).splitlines() == ["BY     X", "小明   a", "zoe\u0308    b", "alice  c"]
