"""The API, the CLI and MCP have one search, and each reads every id that it gives."""

import json
import re

import pytest

from memorytalk.errors import NotFound
from tests.privacy.visitor import MCP_HEADERS
from tests.support import git, make_repository, wait_until
from tests.works.trace.conftest import Transcript


@pytest.fixture
def alice(server):
    server.client().users.add("alice")
    return server.client(user="alice")


def post(server, user, route, body, **options):
    with server.http(server.client(user=user).auth.create_key().token) as http:
        return http.post(route, json=body, **options).raise_for_status().json()


def call_tool(server, user, name, **arguments):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return post(server, user, "/mcp", request, headers=MCP_HEADERS)["result"]["content"][0]["text"]


def ids_from_the_tool(server, user, query):
    return re.findall(r"^> - \w+ `(.+?)`", call_tool(server, user, "search", query=query), re.MULTILINE)


def save_chat(server, user, text):
    chat = {"model": "m", "topic": "Animals", "messages": [{"role": "user", "content": text}]}
    return post(server, user, "/v1/conversations", chat)["id"]


def say(server, conversation, *texts):
    transcript = Transcript(server.root / "said.jsonl")
    for text in texts:
        transcript.ask(text)
    payload = json.dumps({"session_id": conversation, "transcript_path": str(transcript.path)})
    server.cli("hook", "Stop", "--user", "alice", stdin=payload)


def learn_zoo(server, client):
    """Return the ids of its document and of its commit."""
    zoo = make_repository(server.root / "zoo")
    (zoo / "feeding.md").write_text("# Feeding\n\nThe quokka is fed at dusk, since it sleeps through the day.\n")
    git(zoo, "add", ".")
    reason = "The quokka left its breakfast uneaten, because it is nocturnal. So we feed it later instead of at dawn."
    git(zoo, "commit", "-m", "Move the feeding time", "-m", reason)
    client.sources.learn(str(zoo))
    return "zoo:feeding.md", f"zoo:commit {git(zoo, 'rev-parse', 'HEAD')[:12]}"


def test_every_id_that_search_gives_is_read_by_every_front_end(server, alice):
    document, commit = learn_zoo(server, alice)
    alice.metas.write("card", "pens/the fence", body="A quokka needs a low fence.")
    alice.metas.write("issue", "pens/shade", fields={"question": "Does a quokka need shade?"})
    alice.metas.write("origin", "vet/report.txt", content=b"The quokka weighs three kilos.")
    server.client().users.add("quokka")
    say(server, "at-home", "Who counted the quokka pups?")
    said = wait_until(lambda: [hit.id for hit in alice.search("pups").hits])[0]
    words_in = {
        "pens/the fence": "low fence",
        "pens/shade": "need shade",
        "vet/report.txt": "three kilos",
        alice.memories.add("The quokka bites.").id: "bites",
        alice.works.create("Weigh the quokka").id: "Weigh the",
        "quokka": "user `quokka`",
        said: "Who counted",
        document: "fed at dusk",
        commit: "nocturnal",
        save_chat(server, "alice", "Is a quokka a marsupial?"): "marsupial",
    }

    hits = alice.search("quokka").hits
    assert {hit.id for hit in hits} == words_in.keys()
    assert {hit["id"] for hit in server.json("search", "quokka", "--user", "alice")["hits"]} == words_in.keys()
    assert set(ids_from_the_tool(server, "alice", "quokka")) == words_in.keys()
    for hit in hits:
        for kind in {None, hit.kind, hit.layer}:
            assert words_in[hit.id] in alice.read(hit.id, kind).text
        assert words_in[hit.id] in call_tool(server, "alice", "read", id=hit.id)
        assert words_in[hit.id] in server.cli("read", *hit.id.split(), "--user", "alice")


def test_a_flood_of_rounds_does_not_push_out_documents_commits_or_chats(server, alice):
    others = {*learn_zoo(server, alice), save_chat(server, "alice", "Is a quokka a marsupial?")}
    say(server, "at-home", *(f"Quokka number {number} is a quokka" for number in range(30)))
    wait_until(lambda: alice.search("quokka", limit=100).counts.get("round") == 30, "the rounds to be indexed")

    found = alice.search("quokka")
    assert found.counts == {"passage": 2, "chat": 1, "round": 17}
    assert others < set(ids_from_the_tool(server, "alice", "quokka"))
    assert "Move the feeding time" in server.cli("search", "nocturnal", "--user", "alice")


def test_a_saved_chat_is_found_and_read_by_its_owner_alone_until_it_is_deleted(server, alice):
    server.client().users.add("bob")
    chat = save_chat(server, "alice", "Is a quokka a marsupial?")
    assert ids_from_the_tool(server, "alice", "quokka") == [chat]

    for other in ("bob", "admin"):
        assert server.client(user=other).search("quokka").hits == []
        assert call_tool(server, other, "search", query="quokka") == "Nothing matches."
        for id, kind in [(chat, None), (chat, "chat"), (chat, "passage"), (f":{chat}", "passage")]:
            with pytest.raises(NotFound):
                server.client(user=other).read(id, kind)
        assert "There is no conversation" in call_tool(server, other, "read", id=chat)

    with server.http(alice.auth.create_key().token) as http:
        http.delete(f"/v1/conversations/{chat}").raise_for_status()
    assert alice.search("quokka").hits == []


def test_a_position_that_recall_warns_of_is_read_in_its_issue(server, alice):
    server.cli("decide", "pens/fence", "--choose", "Wood", "--reject", "Barbed wire", "It cuts", "--user", "alice")
    (warning,) = (item for item in alice.recall("Use barbed wire").items if item.kind == "position")
    for found in (alice.read(warning.path, warning.kind), alice.read(f"{warning.path}#{warning.id}")):
        assert (found.kind, "Barbed wire" in found.text) == ("issue", True)


def test_a_replaced_memory_is_found_as_superseded(server, alice):
    old = alice.memories.add("The quokka is fed at dawn.")
    new = alice.memories.add("The quokka is fed at dusk.", replaces=old.id)

    assert {hit.id: hit.standing for hit in alice.search("quokka").hits} == {old.id: "superseded", new.id: "settled"}
    assert f"`{old.id}` (superseded)" in call_tool(server, "alice", "search", query="quokka")


def test_an_object_is_read_although_its_layer_is_named_like_another_kind_of_item(server, alice):
    for layer in ("note", "position"):
        alice.metas.add_layer(f"layer: {layer}\nfiles:\n  - pattern: ^readme\\.md$\n")
        alice.metas.write(layer, "pens/quokka", body=f"The quokka's {layer}.")
        assert f"The quokka's {layer}." in alice.read("pens/quokka", layer).text

    working_note = alice.memories.note(alice.works.create("Weigh the quokka").id, "The scales are broken.")
    assert "scales" in alice.read(working_note.id, "note").text
