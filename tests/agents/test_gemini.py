"""What Gemini CLI does in its own way, checked against the real program."""

import threading

from tests.agents.test_own_ways import CODE
from tests.support import wait_until


def test_it_hears_news_before_it_stops_and_a_compression_repeats_no_round(lab):
    lab.api.metas.write("card", "shop/payment retries", body=CODE)
    told = threading.Event()
    lab.model.rules = {"first": [{"text": "One.", "hold": told}]}
    seat = lab.open("gemini")
    seat.send("first")
    request = seat.until(lambda: lab.model.requests, "the first request")[0]
    assert "| Use List＜Cents＞ where total ＞ 0." in request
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


def test_a_subagents_own_steps_are_captured_and_imported(lab):
    task = {"tool": "invoke_agent", "input": {"agent_name": "generalist", "prompt": "count the modules"}}
    steps = [{"shell": "echo $((6 * 7))quokka"}, {"tool": "complete_task", "input": {"result": {"response": "One."}}}]
    lab.model.rules = {"delegate": [task, {"text": "Done."}], "count the modules": steps}
    lab.instance.cli("run", "--", "gemini", "--yolo", "-p", "delegate", cwd=lab.repository)
    wait_until(lambda: lab.instance.client().search("42quokka", mode="keyword").hits, "the subagent's command")

    later = {"MEMORY_TALK_HOME": str(lab.root / "later")}
    lab.instance.cli("server", "start", "--port", "0", **later)
    assert "1 imported, 0 already here, 0 left out" in lab.instance.cli("import", "gemini", **later)
    assert "42quokka" in lab.instance.cli("search", "42quokka", **later)
