import shutil
from dataclasses import replace

import pytest

from memorytalk.errors import BadUri, CommandNotFound, Conflict, Exists, Forbidden, HostUnreachable, Invalid, NotFound


@pytest.mark.parametrize(("missing", "refusal"), [("tmux", CommandNotFound), ("python3", HostUnreachable)])
def test_what_a_host_lacks_is_named_and_nothing_is_left(bench, box, owner, missing, refusal):
    for program in {"tmux", "python3"} - {missing}:
        (box.disk / "bin" / program).symlink_to(shutil.which(program, path="/usr/bin:/bin") or shutil.which(program))
    box.export(PATH=f"{box.home}/bin")
    with pytest.raises(refusal, match=f"has no {missing}"):
        bench.hosts.add(**box.address, by=owner)
    assert (bench.hosts.all(), list(box.disk.glob(".memory.talk-outpost/*"))) == ([], [])


def test_a_changed_or_unknown_host_key_is_refused(bench, box, owner):
    box.trust("client_key")
    with pytest.raises(HostUnreachable, match="Host key verification failed"):
        bench.hosts.add(**box.address, by=owner)
    (box.root / "known_hosts").write_text("")
    with pytest.raises(HostUnreachable, match="Host key verification failed"):
        bench.hosts.add(**box.address, by=owner)
    assert not (box.disk / ".memory.talk-outpost").exists()


def test_a_bad_address_or_the_wrong_person_is_refused(bench, box, owner):
    for bad in (
        *({"name": name} for name in ("", "../up", "Two words")),
        *({"destination": destination} for destination in ("", "-V", "two words", "me@$(id)", "me@-V", "box\n")),
        {"port": 0},
        {"config": "relative"},
        {"options": ["-V"]},
        {"options": ["User=me\nPort=1"]},
    ):
        with pytest.raises(Invalid):
            bench.hosts.add(**box.address | bad, by=owner)
    for other in (replace(owner, name="alice", proof="personal"), replace(owner, proof="worklet")):
        with pytest.raises(Forbidden):
            bench.hosts.add(**box.address, by=other)
        with pytest.raises(Forbidden):
            bench.hosts.remove("box", by=other)


def test_what_cannot_run_there_is_refused_and_a_host_in_use_stays(bench, box, owner, work):
    with pytest.raises(Exists):
        bench.hosts.add(**box.address, by=owner)
    for uri, options, refusal, cause in (
        ("bash://", {"host": "other"}, NotFound, "no host 'other'"),
        ("bash:///no/such/place", {}, BadUri, "does not exist on host box"),
        ("no-such-command://", {}, CommandNotFound, "not on host box's PATH"),
        ("bash://", {"worktree": True}, Invalid, "worktree"),
        ("https://example.invalid", {}, Invalid, "web page"),
    ):
        with pytest.raises(refusal, match=cause):
            bench.worklets.open(work, uri, **{"host": "box"} | options, by=owner)
    worklet = bench.worklets.open(work, "cat://", host="box", by=owner)
    assert worklet.cwd == f"{box.home}/workspace"
    with pytest.raises(Conflict, match=worklet.id):
        bench.hosts.remove("box", by=owner)
    bench.worklets.close(work, worklet.id, by=owner)
    bench.hosts.remove("box", by=owner)
    assert (bench.hosts.all(), list(box.disk.glob(".memory.talk-outpost/*"))) == ([], [])
