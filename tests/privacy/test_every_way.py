"""Private text and a key are planted, and a teammate then tries every route, tool and brief."""

import itertools
import random
import string
from types import SimpleNamespace

import pytest

from tests.privacy.visitor import Visitor
from tests.support import files_in, git, make_repository, wait_until
from tests.works.trace.conftest import Transcript

# What everyone searches for. It is in each private text, and is no secret itself.
TOPIC = "zeppelin hangar"


@pytest.fixture
def team(server):
    """Alice has an agent in a work. The test speaks for it, with its key."""
    server.program("claude", 'echo "$MEMORY_TALK_TOKEN" > "$HOME/draft"; mv "$HOME/draft" "$HOME/key"; exec cat')
    shop = make_repository(server.root / "shop")
    for name in ("alice", "bob"):
        server.client().users.add(name)
    keys = {name: server.client(user=name).auth.create_key().token for name in ("alice", "bob")}
    work = server.client(user="alice").works.create(f"Paint the {TOPIC}").id
    worklet = server.client(user="alice").worklets.attach(work, f"claude://{shop}").id
    wait_until((server.root / "key").exists, "the agent to start")
    keys["agent"] = (server.root / "key").read_text().strip()
    http = {name: server.http(key) for name, key in keys.items()}
    card = http["alice"].post(f"/api/metas/card/shop/{TOPIC}", json={"body": "It is blue."}).json()["data"]
    known = {
        **{name: [work] for name in ("work_id", "work")},
        **{name: [TOPIC] for name in ("q", "query")},
        **{name: [card["path"]] for name in ("path", "card", "issue")},
        **{name: [] for name in ("memory_id", "conversation_id")},
        "target": ["README", "HEAD"],
        "worklet_id": [worklet],
        "agent": ["claude"],
        "conversation": ["at-home"],
        "project": ["shop"],
        "column_id": ["c1"],
        "layer": ["card"],
        "action": ["dispute"],
        "name": ["alice", "shop"],
        "round_id": ["at-home%231"],
        "prompt": [TOPIC],
        "id": [work, card["path"]],
        "type": ["semantic"],
        "source": [{"tool": "test", "timestamp": "2026-01-01T00:00:00Z"}],
        "messages": [[{"role": "user", "content": "Hello"}]],
    }
    yield SimpleNamespace(server=server, shop=shop, work=work, known=known, **http)
    for client in http.values():
        client.close()


def hook(team, who, session, event, **more):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(team.shop), **more}
    return who.post("/api/hooks/claude", json=payload).raise_for_status().text


def everything_shown(team, who, session):
    briefs = {
        event: hook(team, who, session, event, prompt=f"What of the {TOPIC}?")
        for event in ("SessionStart", "UserPromptSubmit")
    }
    return briefs | Visitor(who, team.known).read_everything()


def places_of(words, shown):
    return [asked for asked, reply in shown.items() if any(word in reply for word in words)]


def made_up(seed, letters, length):
    choose = random.Random(seed).choices
    while True:
        yield "".join(choose(letters, k=length))


@pytest.mark.parametrize(
    ("allowed", "words"),
    [
        (False, made_up(1, string.ascii_lowercase, 11)),
        (True, made_up(2, string.ascii_lowercase, 11)),
        (True, made_up(3, "麒麟饕餮貔貅鲲鹏狻猊", 6)),
    ],
    ids=["by default", "allowed in works", "allowed in works, in Chinese"],
)
def test_no_teammate_finds_private_text(team, allowed, words):
    private = remembered, saved, said = next(words), next(words), next(words)
    alice, known = team.alice, team.known
    alice.put("/api/users/alice", json={"private_in_works": allowed}).raise_for_status()
    memory = alice.post("/api/memories", json={"content": f"The {TOPIC} is rented from {remembered} this year"})
    messages = [{"role": "user", "content": f"The {TOPIC} was sold to {saved} last year"}]
    chat = alice.post("/v1/conversations", json={"model": "m", "messages": messages, "topic": f"{TOPIC} of {saved}"})
    at_home = Transcript(team.server.root / "at-home.jsonl")
    at_home.ask(f"The {TOPIC} is leaking, says {said} today")
    hook(team, alice, "at-home", "Stop", transcript_path=str(at_home.path))
    known["memory_id"], known["conversation_id"] = [memory.json()["data"]["id"]], [chat.json()["id"]]
    known["id"] += [*known["memory_id"], *known["conversation_id"], "at-home#1", "shop:conversation at-home 1"]
    wait_until(lambda: said in alice.get("/api/search", params={"q": TOPIC}).text, "her own search to find it")
    hers = everything_shown(team, alice, "her-own")
    assert all(places_of([word], hers) for word in private)
    assert any("/rounds/" in place for place in places_of([said], hers))
    for word, reader in itertools.product(private, ("get /api/read ", "read ")):
        assert any(place.startswith(reader) for place in places_of([word], hers))

    # Her agent repeats all that it can get, in its conversation and to the team.
    told = everything_shown(team, team.agent, "in-the-work")
    assert bool(places_of(private, told)) == allowed
    in_the_work = Transcript(team.server.root / "in-the-work.jsonl")
    for reply in told.values():
        in_the_work.call(command="Look it up")
        in_the_work.result(reply)
    in_the_work.answer(f"All done with the {TOPIC}. " + told["SessionStart"])
    hook(team, team.agent, "in-the-work", "Stop", transcript_path=str(in_the_work.path))
    wait_until(lambda: "All done" in team.bob.get(f"/api/works/{team.work}/notes").text, "the working note")

    assert places_of(private, everything_shown(team, team.bob, "his-own")) == []


@pytest.mark.slow
def test_a_key_that_an_agent_writes_anywhere_is_stored_nowhere(team):
    key = next(made_up(4, string.ascii_letters + string.digits, 36))
    kept = team.agent.post("/api/memories", json={"content": f"The {TOPIC} is wide"})
    team.known["memory_id"] = [kept.json()["data"]["id"]]

    accepted = Visitor(team.agent, team.known).write_everywhere(f"ghp_{key}")
    assert accepted > {"/api/works goal", "/v1/memories content", "remember tags", "tell text"}

    assert places_of([key, key.lower()], everything_shown(team, team.bob, "his-own")) == []
    assert key not in git(team.server.home / "metas", "log", "--all", "--patch")
    files = files_in(team.server.home)
    assert [file.name for file, data in files.items() if key.lower().encode() in data.lower()] == []
