import json
import subprocess
import time
from dataclasses import replace

import httpx
import pytest

from memorytalk.hook import hook_command
from tests.support import all_at_once, make_repository

QUESTION = "How often does the payment gateway retry?"
RETRIES = "The payment gateway will retry twice."


@pytest.mark.slow
def test_each_agent_is_briefed_once_for_each_context_within_what_a_hook_may_print(hook, card, worker):
    for number in range(500):
        card(f"团队/发布规则第{number}条", "发布之前必须通过全部测试。" * 20)

    for agent, reset in [("claude", "SessionStart"), ("codex", "SessionStart"), ("kimi", "PostCompact")]:
        for event in ("SessionStart", reset):
            options = {"agent": agent, "by": worker, "session_id": agent}
            told = [hook(event, **options), hook("UserPromptSubmit", "发布", **options)]
            [brief] = [text for text in told if "# Goal: Ship the release" in text]
            assert brief == told[agent == "kimi"]
            assert "发布规则" in brief
            assert 3000 < len(brief.encode()) < 10_000
            assert hook("UserPromptSubmit", **options) == ""


def test_a_prompt_adds_a_card_once_and_again_after_an_edit(hook, card):
    hook("SessionStart")
    card("shop/payment gateway retry", RETRIES)
    assert RETRIES in hook("UserPromptSubmit", QUESTION)
    assert hook("UserPromptSubmit", QUESTION) == ""

    card("shop/payment gateway retry", "The payment gateway will retry five times.")
    assert "five times" in hook("UserPromptSubmit", QUESTION)


def test_an_agent_outside_any_work_gets_its_directorys_project_and_no_other(bench, instance, hook, card):
    bench.projects.at(make_repository(instance.root / "blog"))
    card("shop/prices", "Prices are in cents.")
    card("blog/payment gateway retry", RETRIES)

    brief = hook("SessionStart")
    assert "shop/prices" in brief
    assert "blog" not in brief
    assert hook("UserPromptSubmit", QUESTION) == ""


def test_an_answer_that_comes_too_late_is_not_recorded_and_goes_with_the_next_prompt(bench, hook, worker):
    assert hook("SessionStart", by=worker, deadline=time.time() - 1) == ""
    assert bench.receipts.of_work(worker.work, limit=5) == []

    assert "Ship the release" in hook("UserPromptSubmit", by=worker)
    assert [receipt.kind for receipt in bench.receipts.of_work(worker.work, limit=5)] == ["brief"]


def test_a_subagent_is_told_nothing_and_does_not_use_up_the_brief(hook):
    assert hook("UserPromptSubmit", agent_id="a1") == ""
    assert "Team memory" in hook("UserPromptSubmit")


def test_a_reset_that_the_server_missed_is_replayed_and_a_broken_note_is_passed_over(bench, instance, hook):
    hook("SessionStart")
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s1"})
    subprocess.run(hook_command(str(instance.home), "claude"), shell=True, input=payload.encode(), env=instance.env)
    [note] = bench.registry.missed()
    note.with_name("broken.json").write_text("[1")

    bench.watcher.poll()
    assert bench.registry.missed() == []
    assert "Team memory" in hook("UserPromptSubmit")


def test_twenty_stops_at_once_store_the_answer_once(bench, alice, work, shop, hook, tmp_path):
    worklet = bench.worklets.open(work, f"claude://{shop}", by=alice).id
    message = {"content": [{"type": "text", "text": "All done."}], "stop_reason": "end_turn"}
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(
        json.dumps({"type": "assistant", "timestamp": "2026-01-01T00:00:00Z", "message": message}) + "\n"
    )

    def stop(_):
        told = hook("Stop", by=replace(alice, work=work, worklet=worklet), transcript_path=str(transcript))
        bench.conversations.catch_up()
        return told

    assert all_at_once(20, stop) == [""] * 20
    assert [each.text for each in bench.conversations.rounds(worklet, limit=50)] == ["All done."]


def test_no_payload_makes_the_server_fail(server):
    odd = [None, 7, [], {}, [{"text": 1}, None], "", "\0", "/\0.jsonl", "/\ud800.jsonl", "长" * 150, "a.jsonl"]
    odd += ["/" + "x" * 5000 + ".jsonl", "/" + "x" * 300 + ".jsonl"]
    usual = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": "/", "prompt": "Hello"}
    (server.root / ".kimi-code/sessions/wd_1").mkdir(parents=True)
    transport = httpx.HTTPTransport(uds=str(server.settings.home.socket("server")))
    with httpx.Client(
        transport=transport, base_url="http://localhost", headers={"Content-Type": "application/json"}
    ) as http:
        for body in (b"", b"[]", b"7", b"{}", b'"ab"', b"\xff", b"[" * 100_000):
            assert http.post("/api/hooks/claude", content=body).status_code in (400, 422), body[:9]
        assert http.post("/api/hooks/nobody", json=usual).status_code == 404
        for agent in ("claude", "kimi"):
            for field in (*usual, "transcript_path"):
                for value in odd:
                    answer = http.post(f"/api/hooks/{agent}", content=json.dumps(usual | {field: value}))
                    assert answer.status_code < 500, (agent, field, ascii(value)[:30])
    assert server.client().info().capture.unread_bytes == 0
