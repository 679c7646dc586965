import hashlib
import json
import os
import resource
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from memorytalk.app.backup.archive import _ending
from memorytalk.app.backup.restore import restore
from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.errors import BadPath, Exists, Forbidden, MemoryTalkError, PlatformFailure, UnusableHome
from tests.app.backup.homes import everything_in, files_in, tampered


def manifest_with(**changes):
    return {"manifest.json": lambda data: json.dumps(json.loads(data) | changes).encode()}


@contextmanager
def files_limited_to(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.slow
def test_a_changed_or_missing_byte_anywhere_is_refused(team, make_instance):
    copy, whole = make_instance(), team.archive.read_bytes()
    for at in (*range(0, len(whole), 509), len(whole) - 1):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            team.archive.write_bytes(data)
            with pytest.raises(MemoryTalkError, match="damaged"):
                restore(copy.settings, team.archive)
    assert not copy.home.exists()


@pytest.mark.slow
def test_a_newer_or_unsafe_archive_is_refused_and_leaves_nothing(team, make_instance):
    copy = make_instance()
    before = files_in(copy.root)
    user = b'["../../../out","","","2020",null,false,false,true]\n'
    for cause, changes in (
        ("written by a newer", manifest_with(versions={"works": "9999"})),
        ("written by a newer", manifest_with(versions={"novel": "0001"})),
        ("safe name", {"layers/../../out": bytes}),
        ("safe name", {f"{copy.root}/out": bytes}),
        ("safe name", {"hand-edits/.GIT/config": bytes}),
        ("safe name", manifest_with(hand_edits={"../../../bin/git": False})),
        ("does not belong", {"sync/config": bytes}),
        ("it sets git's", manifest_with(git_config=[["core.fsmonitor", "true"]])),
        ("do not fit", {"records/users/users.jsonl": lambda data: data + data.splitlines(True)[1]}),
        (
            "is not safe",
            {
                "records/users/users.jsonl": lambda data: b"".join(
                    user if b"admin" in line else line for line in data.splitlines(True)
                )
            },
        ),
        ("rows of `inbox` are missing", {"records/works/inbox.jsonl": lambda data: data.splitlines(True)[0]}),
        ("index-pack", {"metas.pack": lambda data: data[:-30]}),
    ):
        with pytest.raises(MemoryTalkError, match=cause):
            restore(copy.settings, tampered(team.archive, changes))
        assert files_in(copy.root) == before
    team.archive.write_bytes(team.archive.read_bytes().replace(b'{"format": 2}', b'{"format": 9}'))
    with pytest.raises(UnusableHome, match="format 9, written by a newer"):
        restore(copy.settings, team.archive)


@pytest.mark.slow
def test_a_link_in_an_archive_is_refused(team, make_instance, tmp_path):
    link = tarfile.TarInfo("layers/link.yaml")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "outside")
    body = team.archive.read_bytes()[:-2048] + link.tobuf()
    team.archive.write_bytes(body + _ending(hashlib.sha256(body).hexdigest()))
    with pytest.raises(MemoryTalkError, match="not a plain file"):
        restore(make_instance().settings, team.archive)


@pytest.mark.slow
def test_a_home_or_a_database_that_has_data_is_left_as_it_was(team, make_instance, postgres_url):
    restore((filled := make_instance()).settings, team.archive)
    before = files_in(filled.home)
    for target in (filled, make_instance(MEMORY_TALK_WORKS_DB=str(filled.home / "works.db"))):
        with pytest.raises(Exists):
            restore(target.settings, team.archive)
    assert files_in(filled.home) == before

    owner, second = (make_instance(MEMORY_TALK_DATABASE_URL=postgres_url) for _ in range(2))
    with owner.workbench() as bench:
        bench.works.create("Mine", by=SYSTEM)
        before = everything_in(bench)
    with pytest.raises(UnusableHome, match="another home"):
        restore(second.settings, team.archive)
    with owner.workbench() as bench:
        assert (everything_in(bench), second.home.exists()) == (before, False)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.slow
def test_a_killed_restore_is_no_home_and_can_be_run_again(bench, team, make_instance, request, database):
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else ""
    copy = make_instance(MEMORY_TALK_DATABASE_URL=url)
    (copy.bin / "git").unlink()
    copy.program("git", "kill -9 $PPID")  # The restore first runs git when its tables are filled.
    killed = copy.run("restore", team.archive)
    assert (killed.returncode, "ended early" in killed.stderr) == (1, True)
    with pytest.raises(UnusableHome, match="has not finished"), copy.workbench():
        pass
    restore(copy.settings, team.archive)
    with copy.workbench() as restored:
        assert everything_in(restored) == everything_in(bench)


@pytest.mark.slow
def test_a_full_disk_keeps_the_older_archive_and_leaves_no_half_home(bench, team, make_instance, tmp_path):
    (bench.metas.repository.folder / "large.bin").write_bytes(os.urandom(3_000_000))
    bench.backups.create(team.archive, by=SYSTEM)
    before, copy = files_in(tmp_path), make_instance()
    with files_limited_to(2_000_000):
        with pytest.raises(PlatformFailure, match="File too large"):
            bench.backups.create(team.archive, by=SYSTEM)
        failed = copy.run("restore", team.archive)
    assert files_in(tmp_path) == before
    assert (failed.returncode, "File too large" in failed.stderr, copy.home.exists()) == (1, True, False)


@pytest.mark.slow
def test_only_admin_backs_up_and_never_over_the_home(bench, tmp_path):
    for actor in (Actor("alice", proof="session"), Actor("admin", proof="worklet"), Actor("admin", proof="tool")):
        with pytest.raises(Forbidden):
            bench.backups.create(tmp_path / "team.tar", by=actor)
    for target in (bench.settings.works_db, tmp_path, Path("relative.tar"), tmp_path / "nul\0"):
        with pytest.raises(BadPath):
            bench.backups.create(target, by=SYSTEM)
    with pytest.raises(PlatformFailure, match="No such file"):
        bench.backups.create(tmp_path / "missing/team.tar", by=SYSTEM)
