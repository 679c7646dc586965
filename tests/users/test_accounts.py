from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.base.permissions import Permission, may
from memorytalk.errors import Exists, Forbidden, Invalid, Unauthorized
from tests.support import all_at_once, files_in


def test_profiles_passwords_keys_and_revocations_survive_a_restart(instance):
    with instance.workbench() as bench:
        accounts = bench.accounts
        accounts.add("小明", password="correct horse", by=SYSTEM)
        user = accounts.update("小明", display_name="Ming", email="ming@example.com", by=SYSTEM)
        kept, revoked = (accounts.keys.create(tool=None, by=accounts.owner("小明")) for _ in range(2))
        accounts.keys.revoke(revoked.id[-8:], by=SYSTEM)
    stored = b"".join(files_in(instance.home).values())
    assert b"correct horse" not in stored
    assert kept.token.encode() not in stored
    assert (instance.home / "memory.sqlite").exists() == (instance.settings.store == "sqlite")
    with instance.workbench() as bench:
        assert bench.accounts.sign_in("小明", "correct horse", address="here").user == user
        assert bench.accounts.bearer(kept.token).name == "小明"
        with pytest.raises(Unauthorized):
            bench.accounts.bearer(revoked.token)


def test_bad_names_addresses_and_passwords_add_nobody(bench):
    names = ["", "me", "memory.talk", "../x", "a b", "a\n", ".a", "x" * 49, "\u0301a", "admin\ufe0f"]
    for fields in [*({"name": name} for name in names), {"email": "a <b@c>"}, {"password": "short"}]:
        with pytest.raises(Invalid):
            bench.accounts.add(**{"name": "bob"} | fields, by=SYSTEM)
    assert [user.name for user in bench.accounts.all()] == ["admin"]


def test_a_name_may_be_written_with_combining_marks(bench):
    for name in ("प्रिया", "สมศักดิ์", "தமிழ்", "Ọ̀ṣun"):
        assert bench.accounts.add(name, by=SYSTEM) == bench.accounts.get(name)


@pytest.mark.slow
def test_one_name_in_any_case_or_normal_form_is_one_user(bench):
    spellings = ["zoë", "ZOË", "zoe\u0308", "Zoë"]
    results = all_at_once(4, lambda number: bench.accounts.add(spellings[number], by=SYSTEM))
    assert sum(isinstance(result, Exists) for result in results) == 3


def test_only_admin_and_the_homes_owner_manage_accounts(bench, alice):
    accounts = bench.accounts
    member, admin = replace(alice, proof="session"), replace(accounts.owner("admin"), proof="session")
    accounts.add("bob", by=admin)
    accounts.add("carol", by=alice)
    assert accounts.update("alice", display_name="Alice", by=member).display_name == "Alice"
    for by in (member, replace(admin, proof="worklet"), replace(admin, proof="tool")):
        with pytest.raises(Forbidden):
            accounts.add("dave", by=by)
        with pytest.raises(Forbidden):
            accounts.update("bob", email="b@example.com", by=by)
        with pytest.raises(Forbidden):
            accounts.set_password("admin", "a new one", by=by)


def test_the_homes_owner_sets_up_admin_once(bench, alice):
    with pytest.raises(Forbidden):
        bench.accounts.set_up("a password", by=replace(alice, proof="session"))
    assert bench.accounts.setup_required
    assert may(bench.accounts.bearer(bench.accounts.set_up("a password", by=alice).token), Permission.MANAGE_USERS)
    with pytest.raises(Exists):
        bench.accounts.set_up("another one", by=alice)
