import json
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import parse_headers
from pathlib import Path

import pytest

from memorytalk import hook
from memorytalk.base.home import Home
from memorytalk.base.notice import copy_choice
from memorytalk.base.server_start import revival
from tests.support import ROOT, all_at_once

STOP = {"hook_event_name": "Stop", "session_id": "s1", "transcript_path": "/t.jsonl", "cwd": "/项目"}
SILENT = (0, b"", b"")


@pytest.fixture
def home(tmp_path):
    return made_home(tmp_path / "it's a $home")


def made_home(path):
    path.mkdir()
    (path / "home.json").write_text("{}")
    for user in ("admin", "al"):  # The line that says that the server is down has tests of its own.
        copy_choice(str(path), user, notices=False)
    return path


def call(command, payload=STOP, **variables):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    environment = {f"MEMORY_TALK_{name}": str(value) for name, value in variables.items()}
    done = subprocess.run(command, shell=True, input=data, env=environment, capture_output=True, timeout=30)
    return done.returncode, done.stdout, done.stderr


def bare(home, agent="claude", **options):
    """Without the shell's safety net, so that the program's own exit code and errors are seen."""
    return hook.hook_command(str(home), agent, **options).removesuffix(hook.ALWAYS_PASS)


def notes(home):
    return [json.loads(file.read_bytes()) for file in sorted((home / "missed-hooks").glob("*"))]


@contextmanager
def listening(home):
    path = Home(home).socket("server")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(30)
        listener.bind(str(path))
        listener.listen(32)
        try:
            yield listener
        finally:
            path.unlink()


@contextmanager
def answering(home, body=b"", status=200, length=None):
    """Gives the one request, once it has come."""

    def serve(listener):
        with listener.accept()[0] as peer, peer.makefile("rb") as stream:
            line, headers = stream.readline().decode(), parse_headers(stream)
            payload = stream.read(int(headers["Content-Length"]))
            peer.sendall(b"HTTP/1.1 %d X\r\ncontent-length: %d\r\n\r\n%s" % (status, length or len(body), body))
            return line.split()[1], headers, payload

    with listening(home) as listener, ThreadPoolExecutor(1) as pool:
        yield pool.submit(serve, listener).result


@pytest.mark.parametrize("name", ["h", "long" * 30])
def test_the_payload_and_the_answer_pass_unchanged(tmp_path, name):
    home, text, sent = made_home(tmp_path / name), "记住\r\n\r\nthis".encode() * 9000, b"\xff not json" * 50_000
    with answering(home, text) as request:
        assert call(bare(home, "codex"), sent, USER="小明", WORK="a b") == (0, text, b"")
    target, headers, payload = request()
    assert (target, payload, notes(home)) == ("/api/hooks/codex", sent, [])
    assert (headers["X-Memory-Talk-User"], headers["X-Memory-Talk-Work"]) == ("%E5%B0%8F%E6%98%8E", "a%20b")
    assert float(headers["X-Memory-Talk-Deadline"]) > home.stat().st_mtime - 1


@pytest.mark.parametrize("words", ["hook Stop --agent kimi", "--json hook --agent=kimi Stop"])
def test_the_subcommand_names_its_event_and_a_token_replaces_the_user(home, words):
    with answering(home, b"text") as request:
        assert (
            call(f"{shlex.quote(sys.executable)} -m memorytalk {words}", HOME=home, TOKEN="t", USER="u")[1] == b"text"
        )
    target, headers, _ = request()
    assert target == "/api/hooks/kimi?event=Stop"
    assert (headers["Authorization"], headers["X-Memory-Talk-User"]) == ("Bearer t", None)


def test_nothing_slow_is_imported(home):
    with answering(home):
        imports = call(bare(home).replace(" -I ", " -X importtime -I "))[2].decode().split()
    assert "_socket" in imports
    assert not {"json", "re", "typing", "pathlib", "enum"} & set(imports)
    imports = call(f"{shlex.quote(sys.executable)} -X importtime -m memorytalk hook Stop", HOME=home)[2].split()
    assert b"memorytalk.hook" in imports
    assert not {b"click", b"memorytalk.client"} & set(imports)


@pytest.mark.parametrize(("status", "length", "noted"), [(401, None, 0), (500, None, 1), (200, 99, 1)])
def test_a_refusal_or_half_an_answer_prints_nothing(home, status, length, noted):
    with answering(home, b"text", status, length):
        assert call(bare(home)) == SILENT
    assert len(notes(home)) == noted


def test_with_the_server_down_it_leaves_a_note_without_the_prompt(home):
    assert call(bare(home), STOP | {"prompt": "secret"}, WORKLET="w1", WORK="w", USER="al") == SILENT
    assert notes(home) == [{"agent": "claude", "worklet": "w1", "work": "w", "user": "al", "payload": STOP}]


@pytest.mark.slow
def test_twenty_stops_at_a_server_that_never_answers_all_end_and_leave_one_note(home, tmp_path):
    # On a busy machine, twenty hooks at once can all run out of the usual time for leaving a note.
    (patient_hook := tmp_path / "patient_hook.py").write_text(
        f"import sys; sys.path.append({str(ROOT)!r})\n"
        "from memorytalk import hook; hook._NOTE_SECONDS = 20; hook.main(sys.argv[1:])\n"
    )
    with listening(home):
        assert all_at_once(20, lambda _: call(bare(home, file=str(patient_hook)))) == [SILENT] * 20
    assert [note["payload"] for note in notes(home)] == [STOP]


def test_it_ends_though_its_input_never_does(home):
    with subprocess.Popen(shlex.split(bare(home)), stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0


@pytest.mark.parametrize("payload", [b"", b"[]", b"\xff", b"[" * 100_000], ids=len)
def test_a_bad_payload_leaves_no_note(home, payload):
    assert (call(bare(home), payload), notes(home)) == (SILENT, [])


def test_an_odd_session_id_still_names_one_note(home):
    call(bare(home), STOP | {"session_id": "../长" * 200})
    assert len(notes(home)) == 1


def test_a_folder_that_is_not_a_home_is_left_alone(tmp_path):
    assert (call(bare(tmp_path)), list(tmp_path.iterdir())) == (SILENT, [])


@pytest.mark.parametrize(
    ("connected", "variable", "noted"), [(True, "LAUNCHED", 0), (False, "LAUNCHED", 1), (False, "NO_HOOKS", 0)]
)
def test_it_can_be_told_to_keep_quiet(home, connected, variable, noted):
    call(bare(home, connected=connected), **{variable: "1"})
    assert len(notes(home)) == noted


def test_the_command_passes_even_after_an_uninstall(home):
    command = hook.hook_command(str(home), "claude")
    assert call(command.replace(Path(hook.__file__).name, "gone.py")) == SILENT


def test_the_hook_looks_for_the_lock_file_that_a_restart_makes():
    assert hook._STARTING == revival.STARTING
