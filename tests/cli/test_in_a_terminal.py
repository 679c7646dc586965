import os
import pty
import select
import subprocess
import sys

from tests.support import wait_until

COMPLETE = """
eval "$(memory.talk completion bash)"
COMP_WORDS=(memory.talk "$@"); COMP_CWORD=$#
$(complete -p memory.talk | sed 's/.*-F //') memory.talk
echo "${COMPREPLY[@]}"
"""


def test_bash_completes_commands_options_and_work_ids(shared, work):
    for typed, completed in ((["wo"], "work"), (["work", "create", "--go"], "--goal"), (["work", "show", "w"], work)):
        result = subprocess.run(["bash", "-c", COMPLETE, "-", *typed], env=shared.env, capture_output=True, text=True)
        assert completed in result.stdout.split(), result.stderr


def test_entering_takes_over_the_terminal_and_leaving_keeps_the_worklet(shared, data, work):
    data("work", "attach", work, "bash://")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "memorytalk", "work", "enter", work]
    process = subprocess.Popen(command, env=shared.env | {"TERM": "xterm"}, stdin=theirs, stdout=theirs, stderr=theirs)
    shown = bytearray()

    def drawn():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 65536))
        return shown

    try:
        wait_until(lambda: drawn() and shared.tmux("list-clients"), lambda: shown)
        os.write(ours, b"echo answer$((6 * 7))\r")
        wait_until(lambda: b"answer42" in drawn(), lambda: shown)
        os.write(ours, b"\x02d")  # Together, as over a slow link.
        wait_until(lambda: drawn() and process.poll() is not None)
    finally:
        process.kill()
        for end in (ours, theirs):
            os.close(end)
    assert process.wait() == 0
    assert data("work", "screen", work)["state"] == "idle"


def test_a_terminal_that_tmux_cannot_use_is_reported(shared, data, work):
    data("work", "attach", work, "cat://")
    command = [sys.executable, "-m", "memorytalk", "work", "enter", work]
    ours, theirs = pty.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal:
        environment = shared.env | {"TERM": "no-such-terminal"}
        result = subprocess.run(command, env=environment, stdin=terminal, capture_output=True, text=True)
    assert result.returncode and "tmux could not attach" in result.stderr and "TERM" in result.stderr


def test_entering_without_a_terminal_is_refused_and_starts_nothing(run, data, work):
    data("work", "attach", work, "cat://")
    data("work", "key", work, "w1", "C-d")
    wait_until(lambda: "[exited with code 0]" in run("work", "screen", work).stdout)
    assert "needs a terminal" in run("work", "enter", work).stderr
    assert not data("work", "worklets", work)[0]["alive"]


def test_pruning_lists_what_would_go_and_erases_only_on_a_yes(shared, data):
    data("memory", "add", "Stale.")
    command = [sys.executable, "-m", "memorytalk", "memory", "prune", "--days", "0"]
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "rb") as terminal:
        for answer, left in ((b"\n", 1), (b"y\n", 0)):
            keyboard.write(answer)
            result = subprocess.run(command, env=shared.env, stdin=terminal, capture_output=True, timeout=60)
            assert b"Stale." in result.stdout
            assert data("memory", "list")["total"] == left


def test_search_gives_the_text_a_line_of_its_own_where_a_long_id_leaves_no_room(shared):
    path = "animals/marsupials/what we have decided about the height of the fence"
    shared.client().metas.write("card", path, body="A quokka cannot jump, so a low fence is enough.")
    command = [sys.executable, "-m", "memorytalk", "search", "quokka"]
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        subprocess.run(command, env=shared.env | {"COLUMNS": "90"}, stdout=terminal, timeout=60, check=True)
        _, found, text = screen.read(65536).decode().splitlines()
    assert (found.endswith(path), text.strip()) == (True, "A quokka cannot jump, so a low fence is enough.")
