from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Forbidden, NotFound, RateLimited, Unauthorized
from memorytalk.users import accounts, keys
from memorytalk.users.passwords import Throttle, password_matches
from tests.support import all_at_once

pytestmark = pytest.mark.slow


def test_a_wrong_name_a_wrong_password_and_no_password_look_alike(bench, alice):
    bench.accounts.add("bob", password="correct horse", by=SYSTEM)
    attempts = [("nobody", "correct horse"), ("bob", "wrong"), ("alice", "")]
    refusals = all_at_once(3, lambda number: bench.accounts.sign_in(*attempts[number], address="here"))
    assert {(type(refusal), refusal.message) for refusal in refusals} == {(Unauthorized, "Wrong name or password.")}


def test_guesses_sent_together_are_throttled(bench, alice):
    refusals = all_at_once(8, lambda number: bench.accounts.sign_in("Alice", "guess", address=f"place {number}"))
    assert sum(isinstance(refusal, RateLimited) for refusal in refusals) == 3


def test_one_address_is_throttled_across_names_for_a_minute():
    now = 0
    throttle = Throttle(lambda: now)
    for number in range(Throttle.PER_ADDRESS):
        throttle.attempt(f"user{number}", "here")
    now = 45
    with pytest.raises(RateLimited) as refusal:
        throttle.attempt("another", "here")
    assert "15 seconds" in refusal.value.hint
    throttle.attempt("another", "there")
    now = 61
    throttle.attempt("another", "here")


def test_changing_a_password_needs_the_old_one_and_revokes_all_but_worklets_keys(bench):
    accounts = bench.accounts
    accounts.add("bob", password="old password", by=SYSTEM)
    bob = accounts.bearer(accounts.sign_in("bob", "old password", address="here").token)
    accounts.keys.create(tool="editor", by=bob)
    accounts.keys.issue("bob", "worklet")
    with pytest.raises(Forbidden):
        accounts.set_password("bob", "new password", by=bob)
    accounts.set_password("bob", "new password", old="old password", by=bob)
    assert [key.kind for key in accounts.keys.visible_to(bob)] == ["worklet"]
    assert accounts.sign_in("bob", "new password", address="here").user.name == "bob"


def test_a_sign_in_that_a_change_of_password_overtakes_is_refused(bench, monkeypatch):
    bench.accounts.add("bob", password="the old one", by=SYSTEM)

    def check_then_change(password, stored):
        monkeypatch.setattr(accounts, "password_matches", password_matches)
        bench.accounts.set_password("bob", "the new one", by=SYSTEM)
        return password_matches(password, stored)

    monkeypatch.setattr(accounts, "password_matches", check_then_change)
    with pytest.raises(Unauthorized):
        bench.accounts.sign_in("bob", "the old one", address="here")
    assert bench.accounts.keys.visible_to(SYSTEM) == []


def test_expired_sign_ins_do_not_pile_up(bench, alice, monkeypatch):
    monkeypatch.setattr(keys, "SESSION_SECONDS", -1)
    latest = [bench.accounts.keys.issue(alice.name, "session") for _ in range(3)][-1]
    assert [key.id for key in bench.stores.accounts.load_keys()] == [latest.id]


def test_a_sign_in_expires_and_a_key_does_not(bench, alice, monkeypatch):
    monkeypatch.setattr(keys, "SESSION_SECONDS", -1)
    with pytest.raises(Unauthorized):
        bench.accounts.bearer(bench.accounts.keys.issue("alice", "session").token)
    assert bench.accounts.keys.create(tool=None, by=alice).expires_at is None


def test_a_member_sees_revokes_and_signs_out_only_their_own_keys(bench, alice):
    admins, first, second = (bench.accounts.keys.issue(name, "session") for name in ("admin", "alice", "alice"))
    member = bench.accounts.bearer(first.token)
    with pytest.raises(NotFound):
        bench.accounts.keys.revoke(admins.id, by=member)
    bench.accounts.sign_out(member)
    assert [key.id for key in bench.accounts.keys.visible_to(member)] == [second.id]


def test_a_worklets_key_neither_makes_nor_ends_keys(bench, alice):
    key = bench.accounts.keys.issue("alice", "worklet")
    worklet = replace(alice, proof="worklet", key=key.id)
    with pytest.raises(Forbidden):
        bench.accounts.keys.create(tool=None, by=worklet)
    with pytest.raises(Forbidden):
        bench.accounts.keys.revoke(key.id, by=worklet)
    with pytest.raises(Forbidden):
        bench.accounts.sign_out(worklet)


def test_a_teammate_signs_in_and_out_from_another_machine(server, make_instance):
    server.cli("setup", "--password", "@-", stdin="correct horse\n")
    laptop, there = make_instance(), ["--server", server.url]
    assert "login" in laptop.run("work", "list", *there).stderr
    token = laptop.json("login", "admin", "--password", "correct horse", *there)["token"]
    assert (laptop.home / "credentials.json").stat().st_mode & 0o077 == 0
    assert laptop.json("work", "create", "--goal", "From afar", *there)["created_by"] == "admin"
    laptop.cli("logout", *there)
    assert token not in (laptop.home / "credentials.json").read_text()
    with server.http(token) as http:
        assert http.get("/api/works").status_code == 401
