import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memorytalk.errors import MemoryTalkError
from memorytalk.server.logs import FILE_BYTES, OLDER_FILES
from tests.support import wait_until

TEXT = "The zeppelin leaves at dawn"
PRELUDE = """
import logging, os, sys, threading, warnings
from pathlib import Path
from memorytalk.server import logs
logs.start()
logs.log.root.addHandler(file := logs.LogFile(Path("server.log")))
file.redirect_output()
log, text = logs.log, sys.argv[1]
"""


@pytest.fixture
def logged(tmp_path):
    """Runs code in a process that logs as a detached server does."""

    def run(code, text=TEXT, **environment):
        subprocess.run([sys.executable, "-c", PRELUDE + code, text], cwd=tmp_path, env=environment)
        return (tmp_path / "server.log").read_text()

    return run


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("int(text)", "ValueError"),
        ("threading.Thread(target=open, args=[text]).start()", "FileNotFoundError: No such file"),
        ("try: {}[text]\nexcept KeyError as error: raise ExceptionGroup(text, [error]) from None", "KeyError"),
        ("try: float(text)\nexcept ValueError as error: log.warning('Passing over: %s', error)", "over: ValueError"),
        ("class Late:\n def __del__(self): int(text)\nLate()", "ValueError"),
        ("warnings.warn(text)", "UserWarning"),
        ("logging.getLogger('library').error(f'Cannot parse {text}')", "ERROR library"),
    ],
)
def test_a_failure_is_named_without_what_it_quotes(logged, code, said):
    log = logged(code)
    assert (said in log, "zeppelin" in log) == (True, False), log


@pytest.mark.parametrize(
    "text",
    ["postgresql://me:hun/ter22@db/talk", "https://hunter22@git.example/x", "password=hunter22", "is ter22ter22"],
)
def test_secrets_are_masked_in_our_own_lines(logged, text):
    log = logged("log.warning('Cannot reach %s', text)", text, MEMORY_TALK_LLM_API_KEY="ter22ter22")
    assert ("Cannot reach" in log, "ter22" in log) == (True, False), log


def test_output_follows_the_log_as_it_rotates(logged, tmp_path):
    code = "for _ in range(6):\n os.write(2, b'.' * logs.FILE_BYTES)\n log.info('Next')\nos.write(1, b'Last words')"
    assert logged(code).endswith("Next\nLast words")
    assert len(list(tmp_path.glob("server.log.*"))) == OLDER_FILES


@pytest.mark.slow
def test_a_server_rotates_its_log_unprompted_and_logs_reads_across_the_files(server):
    with server.settings.home.log.open("a") as file:
        file.write("." * FILE_BYTES + "\nBefore\n")
    wait_until((server.home / "server.log.1").exists, "the rotation")
    server.cli("server", "restart")
    before, after = server.json("server", "logs", "-n", "2")["lines"]
    assert (before, "Serving" in after) == ("Before", True)


@pytest.mark.slow
def test_real_failures_leave_no_text_or_secret_in_the_log(server):
    api = server.client()
    token = api.auth.setup("correct horse battery").token
    with closing(sqlite3.connect(server.home / "memories.db")) as db:
        db.execute(f"CREATE TRIGGER broken BEFORE INSERT ON memories BEGIN SELECT RAISE(ABORT, '{TEXT}'); END")
    with pytest.raises(MemoryTalkError):
        api.memories.add(TEXT)
    with server.http(token) as http:
        accept = {"Accept": "application/json, text/event-stream"}
        for method, params in [("tools/call", {"name": "remember", "arguments": {"text": TEXT}}), (TEXT, {TEXT: 1})]:
            http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=accept)
        http.post("/api/auth/login", json={"name": TEXT, "password": "wrong horse battery"})
    server.cli("server", "stop")
    log = server.settings.home.log.read_text()
    assert "SQLITE_CONSTRAINT_TRIGGER" in log
    assert not [secret for secret in ("zeppelin", "horse", token) if secret in log]
