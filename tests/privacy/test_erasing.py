"""A text that masking missed is taken out of everything but git."""

import pytest

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.errors import Forbidden, Invalid
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.store import Write
from tests.privacy.test_every_way import TOPIC, everything_shown, hook, places_of, team  # noqa: F401 (a fixture)
from tests.privacy.visitor import Visitor
from tests.support import files_in, wait_until
from tests.works.trace.conftest import Transcript


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Quokka Marmalade", "麒麟饕餮"])
def test_a_text_that_was_written_everywhere_is_left_only_in_git(team, text):  # noqa: F811
    kept = team.alice.post("/api/memories", json={"content": f"The {TOPIC} is wide"})
    team.known["memory_id"] = [kept.json()["data"]["id"]]
    said = Transcript(team.server.root / "in-the-work.jsonl")
    said.ask(f"Remember: the {TOPIC} opens with {text}")
    said.call(command=f"open --with '{text}'")
    said.result(f"{text} is right")
    said.answer(f"I used {text.upper()}.")
    hook(team, team.agent, "in-the-work", "Stop", transcript_path=str(said.path))
    wait_until(lambda: "I used" in team.bob.get(f"/api/works/{team.work}/notes").text, "the working note")
    assert Visitor(team.alice, team.known).write_everywhere(text, erasable_only=True) > {"/api/works goal", "tell text"}

    shown = team.server.run("erase", text, "--user", "alice")
    assert ("round" in shown.stdout, "Add --yes" in shown.stderr) == (True, True)
    assert places_of([text], everything_shown(team, team.bob, "before"))
    assert "Erased it from" in team.server.cli("erase", text, "--user", "alice", "--yes")

    said.answer(f"Once more, {text}. The end.")
    hook(team, team.agent, "in-the-work", "Stop", transcript_path=str(said.path))
    wait_until(lambda: "The end" in team.bob.get(f"/api/works/{team.work}/notes").text, "the next note")
    left = places_of([text, text.upper()], everything_shown(team, team.alice, "after"))
    assert [place for place in left if "/screen" not in place] == []
    files = files_in(team.server.home)
    assert [file.name for file, data in files.items() if text.lower().encode() in data.lower()] == []


def test_it_names_the_commits_and_the_screens_that_keep_the_text(bench, alice):
    card = bench.metas.address("card", "door")
    first = bench.metas.write(card, Write(body="Say walrus pie."), create=True, by=alice)
    bench.metas.write(card, Write(body="Knock."), create=False, by=alice)
    last = bench.metas.write(card, Write(body="Ring.", subject="Drop Walrus Pie"), create=False, by=alice)
    work = bench.works.create("Open the door", by=alice).id
    shell = bench.worklets.open(work, "cat://", by=alice).id
    bench.driver.send(work, shell, "walrus pie", by=alice)
    wait_until(lambda: "walrus pie" in bench.terminals.screen(work, shell).text)

    found = bench.eraser.erase("walrus pie", by=alice)
    assert [(each.sha, each.files) for each in found.commits] == [(first.rev, ["door.card/readme.md"]), (last.rev, [])]
    assert (found.commits[1].subject, found.screens) == ("[card] Drop [erased]", [shell])
    bench.terminals.press(work, shell, ["C-c"], by=alice)
    wait_until(lambda: not bench.worklets.get(work, shell).alive)
    assert "walrus" not in bench.terminals.screen(work, shell).text


def test_it_reaches_only_what_the_caller_may_see(bench, alice):
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    private, shared = (
        bench.memories.add(Draft(content='Say "walrus"\npie', tags=['"Walrus" pie'], shared=shared), by=bob).id
        for shared in (False, True)
    )
    assert [place.of for place in bench.eraser.erase('"walrus" pie', by=alice).places] == [shared]
    assert [bench.memories.get(each, by=bob).content for each in (private, shared)] == [
        'Say "walrus"\npie',
        "Say [erased]",
    ]
    assert [hit.id for hit in bench.search("walrus", limit=5, by=bob).hits] == [private]


def test_it_is_refused_to_an_agent_and_for_a_few_letters(bench, alice):
    with pytest.raises(Forbidden):
        bench.eraser.erase("walrus pie", dry_run=True, by=Actor("alice", through_agent=True))
    with pytest.raises(Invalid, match="too short"):
        bench.eraser.erase("pie", by=alice)


def test_erasing_a_common_word_breaks_no_record_and_runs_no_altered_prompt(bench, alice):
    memory = bench.memories.add(Draft(content="The timestamp is wrong"), by=alice)
    first, parent = (bench.works.create(goal, by=alice).id for goal in ("First", "Parent"))
    child = bench.spawner.spawn(parent, "cat://", "Later", prompt="Keep the timestamp", after=[first], by=alice).id
    for text in ("timestamp", memory.source["timestamp"]):
        bench.eraser.erase(text, by=alice)
    assert bench.memories.get(memory.id, by=alice).source == memory.source
    bench.works.update(first, outcome="done", by=alice)
    for thread in bench.spawner.start_ready():
        thread.join()
    assert bench.worklets.all(child) == []
