"""People and agents in two homes act at random, through HTTP, MCP and sync."""

import random
from contextlib import suppress
from itertools import count

import pytest

from memorytalk.errors import Conflict, Exists, Invalid, NotFound
from tests.support import git

PATHS = ["a", "b", "c"]
pytestmark = pytest.mark.slow


class Home:
    def __init__(self, instance):
        self.person, self.folder = instance.start().client().metas, instance.home / "metas"
        self.http = instance.http(instance.json("key", "create")["token"])

    def as_agent(self, method, route, **body):
        reply = self.http.request(
            method, f"/api/metas/{route}", json=body or None, headers={"X-Memory-Talk-Agent": "1"}
        )
        assert reply.status_code < 500, reply.text

    def tool(self, name, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        assert (
            "result"
            in self.http.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}).json()
        )

    def cards(self):
        return [
            self.person.read("card", each.path)
            for each in self.person.recent(layer="card", limit=200).items
            if not each.deleted
        ]

    def settled(self):
        """With those in doubt, since an agent may dispute."""
        return {
            card.path: (card.body.strip(), card.fields.get("superseded_by"))
            for card in self.cards()
            if "unreviewed" not in card.fields
        }


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_settled_changes_without_a_person_and_one_card_holds(make_instance, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init", "--bare", "remote.git")
    homes, chance, numbers = [Home(make_instance()), Home(make_instance())], random.Random(seed), count()
    approved = set()
    for _ in range(120):
        home, path, other, text = chance.choice(homes), *chance.sample(PATHS, 2), f"Text {next(numbers)}."
        position, before = chance.choice(["p1", "p2"]), home.settled()
        actor = chance.choice(["person", "agent", "agent", "sync"])
        if actor == "sync":
            home.person.sync(str(tmp_path / "remote.git"))
            assert {body for body, _ in home.settled().values()} <= approved
        elif actor == "agent":
            chance.choice(agents_moves(home, path, other, text, position))()
            assert home.settled() == before
        else:
            with suppress(Conflict, Exists, Invalid, NotFound):
                chance.choice(persons_moves(home.person, path, text, position, chance))()
            approved |= {body for body, _ in home.settled().values()}
        issues = [
            card.fields["issue"] for card in home.cards() if card.standing == "settled" and "issue" in card.fields
        ]
        assert len(issues) == len(set(issues)), git(home.folder, "log", "--first-parent", "--format=%s")
    assert len(approved) > 3


def agents_moves(home, path, other, text, position):
    return [
        lambda: home.tool("write_card", path=path, body=text),
        lambda: home.tool("record_decision", path=path, choose=text),
        lambda: home.tool("decide", issue=path, position=position, card=f"{path}2"),
        lambda: home.tool("dispute", card=path, claim=text),
        lambda: home.as_agent("PUT", f"card/{path}", body=text),
        lambda: home.as_agent("DELETE", f"card/{path}"),
        lambda: home.as_agent("DELETE", f"issue/{path}"),
        lambda: home.as_agent("POST", f"move/card/{path}", to=other),
    ]


def persons_moves(metas, path, text, position, chance):
    def review():
        for item in metas.review_queue()[:2]:
            metas.review(item.id, chance.choice(["keep", "keep", "discard"]))

    return [
        review,
        lambda: metas.decide(path, text),
        lambda: metas.edit("card", path, body=text),
        lambda: metas.act("card", "dispute", path, {"claim": text}),
        lambda: metas.act(
            "issue", "decide", path, {"position": position, "card": path + chance.choice(["", "2", "3"])}
        ),
    ]
