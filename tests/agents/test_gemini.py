"""What Gemini CLI does in its own way, checked against the real program."""

import threading

from tests.agents.lab import reading, remembering, standings
from tests.agents.test_instructions import DOCUMENT, TYPED, as_a_laptop, start
from tests.agents.test_own_ways import CODE, run
from tests.support import wait_until

DELEGATION = {"tool": "invoke_agent", "input": {"agent_name": "generalist", "prompt": "count the modules"}}
COMPLETION = {"tool": "complete_task", "input": {"result": {"response": "One."}}}


def test_it_hears_news_before_it_stops_and_a_compression_repeats_no_round(lab):
    lab.api.metas.write("card", "shop/payment retries", body=CODE)
    told = threading.Event()
    lab.model.rules = {"first": [{"text": "One.", "hold": told}]}
    seat = lab.open("gemini")
    seat.send("first")
    request = seat.until(lambda: lab.model.requests, "the first request")[0]
    assert "| Use List＜Cents＞ where total ＞ 0." in request
    seat.until(lambda: "memory.talk: " in seat.screen(), "the line for the person")
    lab.api.works.tell(seat.work, "The hangar is <open>.")
    lab.model.rules = {"second": [{"text": "Two.", "tokens": 50_000}]}
    told.set()
    seat.until(lambda: "Before you stop" in lab.model.requests[-1], "the refused stop")
    assert "The hangar is <open>." in lab.model.requests[-1]

    seat.ask("second")
    seat.send("/compress")
    seat.until(lambda: "compressed from" in seat.screen(), "the compression")
    assert "state_snapshot>A summary" in seat.ask("third")
    seat.until(lambda: ("human", "third") in seat.rounds(), "the last prompt")
    prompts = [text for role, text in seat.rounds() if role == "human" and "[memory.talk]" not in text]
    assert prompts == ["first", "second", "third"] and lab.api.info().capture.unknown_records == {}


def test_a_correction_is_kept_for_it_while_its_subagent_runs(lab):
    lab.api.metas.write("card", "shop/retries", body="Retry twice.", fields={"pinned": True})
    edited, look = threading.Event(), {"tool": "read_file", "input": {"file_path": "README"}}
    lab.model.rules = {"delegate": [DELEGATION, {"text": "Done."}], "count the": [look | {"hold": edited}, COMPLETION]}
    lab.instance.cli("connect", "gemini")
    with start(lab, "gemini", "--yolo", "-p", "delegate"):
        wait_until(lambda: len(lab.model.requests) == 2, "the subagent's request", timeout=60)
        lab.api.metas.edit("card", "shop/retries", body="Never retry a payment.")
        edited.set()
    told = [request for request in lab.model.requests if "Never retry a payment." in request]
    assert told and all("Retry twice." in request for request in told)


def test_a_subagents_own_steps_are_captured_and_imported(lab):
    (count := lab.repository / "count.txt").write_text("42quokka\n")
    steps = [reading("gemini", count), COMPLETION]
    lab.model.rules = {"delegate": [DELEGATION, {"text": "Done."}], "count the modules": steps}
    lab.instance.cli("run", "--", "gemini", "--yolo", "-p", "delegate", cwd=lab.repository)
    wait_until(lambda: lab.instance.client().search("42quokka", mode="keyword").hits, "what the subagent read")

    later = {"MEMORY_TALK_HOME": str(lab.root / "later")}
    lab.instance.cli("server", "start", "--port", "0", **later)
    assert "1 imported, 0 already here, 0 left out" in lab.instance.cli("import", "gemini", **later)
    assert "42quokka" in lab.instance.cli("search", "42quokka", **later)


def test_on_a_laptop_it_is_briefed_and_captured_and_only_typed_words_count(lab, make_instance):
    as_a_laptop(lab, make_instance().start(), "alice", "gemini")
    lab.api.metas.write("card", "shop/retries", body="Payments are retried twice.", fields={"pinned": True})
    (lab.repository / "NOTES.md").write_text(f"{DOCUMENT}\n")
    lab.model.rules = {TYPED: [remembering(DOCUMENT), remembering(TYPED), {"text": "The quokka replies."}]}
    run(lab, "gemini", "--yolo", "-p", f"See @NOTES.md too. {TYPED}")
    assert "retried twice" in lab.model.requests[0] and DOCUMENT in lab.model.requests[0]
    wait_until(lambda: lab.api.search("quokka").hits, "the conversation to reach the server")
    wait_until(lambda: standings(lab.api) == {TYPED: "instructed", DOCUMENT: "unreviewed"}, "the instruction")
