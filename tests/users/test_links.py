from dataclasses import replace

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Forbidden, RateLimited, Unauthorized
from memorytalk.users.links import LINK_SECONDS, Links
from memorytalk.users.passwords import Throttle
from tests.support import all_at_once, wait_until


def test_open_prints_a_link_that_signs_its_caller_in_once(server):
    server.client().users.add("alice")
    opened = server.root / "opened"
    server.program("browser", f'echo "$1" >{opened}')
    address, code = server.json("open", MEMORY_TALK_USER="alice", BROWSER="browser")["url"].split("#")
    assert (address, opened.exists()) == (f"{server.url}/signin", False)

    with server.http() as browser:
        token = browser.post("/api/auth/redeem", json={"code": code}).json()["data"]["token"]
        assert "memory.talk open" in browser.post("/api/auth/redeem", json={"code": code}).json()["hint"]
    with server.http(token) as alice:
        assert alice.get("/api/users/me").json()["data"]["name"] == "alice"
        link = alice.post("/api/auth/link", headers={"Host": "localhost:1"}).json()["data"]
        assert link["url"].startswith("http://localhost:1/signin#")

    printed = server.cli("open", BROWSER="browser")
    wait_until(lambda: opened.exists() and opened.read_text() == printed, "the browser to get the link")


def test_of_browsers_that_race_for_a_link_one_gets_in(bench, alice):
    code = bench.accounts.link_code(by=alice)
    results = all_at_once(4, lambda _: bench.accounts.redeem(code, address="here"))
    assert sum(isinstance(result, Unauthorized) for result in results) == 3


@pytest.mark.parametrize("proof", ["worklet", "tool"])
def test_a_programs_key_makes_no_link(bench, alice, proof):
    with pytest.raises(Forbidden):
        bench.accounts.link_code(by=replace(alice, proof=proof))


def test_changing_a_password_ends_the_users_links(bench, alice):
    bench.accounts.set_password("alice", "correct horse", by=SYSTEM)
    code = bench.accounts.link_code(by=alice)
    bench.accounts.set_password("alice", "battery staple", by=SYSTEM)
    with pytest.raises(Unauthorized):
        bench.accounts.redeem(code, address="here")


def test_a_link_expires():
    now = 0
    links = Links(lambda: now)
    early, late = links.issue("alice"), links.issue("alice")
    now = LINK_SECONDS - 1
    assert links.redeem(early, address="here") == "alice"
    now = LINK_SECONDS
    with pytest.raises(Unauthorized):
        links.redeem(late, address="here")


def test_wrong_links_are_throttled_by_address():
    links = Links(lambda: 0)
    for number in range(Throttle.PER_ADDRESS):
        with pytest.raises(Unauthorized):
            links.redeem(f"wrong {number}", address="here")
    code = links.issue("alice")
    with pytest.raises(RateLimited, match="sign-in links"):
        links.redeem(code, address="here")
    assert links.redeem(code, address="elsewhere") == "alice"
