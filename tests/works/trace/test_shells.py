import pytest

from tests.support import wait_until

PROMPT_COMMANDS = {
    "text": "PROMPT_COMMAND='last=$?;'",
    "shared history": "PROMPT_COMMAND='last=$?; history -a; history -c; history -r'",
    "array": "PROMPT_COMMAND=('last=$?' true)",
}


@pytest.fixture
def spool(instance):
    return lambda: list(instance.home.glob("worklets/commands/*"))


@pytest.fixture
def shell(bench, alice, work, instance):
    """Open a shell with a line of the user's own in its ~/.bashrc, and type into it, a prompt at a time."""

    def shell(own_line, *commands):
        (instance.root / ".bash_history").write_text("from yesterday\n")
        lines = ["HISTCONTROL=ignoreboth", "alias greet='echo hello'", "PS1='<$((++prompts)):$last> '", own_line]
        (instance.root / ".bashrc").write_text("\n".join(lines))
        worklet = bench.worklets.open(work, "bash://", by=alice).id

        def prompt(number):
            return wait_until(lambda: f"<{number}:" in (text := bench.terminals.screen(work, worklet).text) and text)

        screen = prompt(1)
        for number, command in enumerate(commands, 2):
            if command:
                bench.terminals.send(work, worklet, command, submit=False, paste=False, by=alice)
            bench.terminals.press(work, worklet, ["Enter"], by=alice)
            screen = prompt(number)
        return worklet, screen

    return shell


@pytest.mark.slow
@pytest.mark.parametrize("own_line", PROMPT_COMMANDS.values(), ids=PROMPT_COMMANDS)
def test_each_command_is_recorded_and_the_users_own_setup_works(bench, shell, spans, own_line):
    worklet, screen = shell(own_line, "greet 世界", "(exit 3)", "(exit 3)", "", " echo unrecorded", "history")
    assert "hello 世界" in screen
    assert "<3:3>" in screen
    assert screen.partition("> history")[2].count("(exit 3)") == 1
    assert [round.text for round in bench.conversations.rounds(worklet, limit=10)] == [
        "$ greet 世界\n[exit 0]",
        "$ (exit 3)\n[exit 3]",
        "$ (exit 3)\n[exit 3]",
        "$ history\n[exit 0]",
    ]
    assert [(span.parent, span.failed) for span in spans("shell.command")] == [
        (spans("worklet")[0].id, failed) for failed in (False, True, True, False)
    ]


def test_a_spooled_command_is_masked_deleted_and_never_stored_twice(bench, shell, spool, spans, tmp_path):
    worklet, _ = shell("set -u -o noclobber; prompts=0 last=", "export SHOP_TOKEN=hunter2")
    (file,) = spool()
    (kept := tmp_path / "kept").hardlink_to(file)
    bench.conversations.catch_up()
    assert spool() == []
    kept.rename(file)  # As if a crash had come before its deletion.
    assert [round.text for round in bench.conversations.rounds(worklet, limit=10)] == [
        "$ export SHOP_TOKEN=[masked]\n[exit 0]"
    ]
    assert spool() == []
    assert spans("shell.command")[0].attributes["process.command_line"] == "export SHOP_TOKEN=[masked]"
