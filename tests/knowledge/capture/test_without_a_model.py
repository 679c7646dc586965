import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorytalk.base.prompts import requests_in
from memorytalk.base.text_comparison import adds_nothing
from memorytalk.works.trace.store import Place
from tests.works.trace.conftest import Transcript, follow


def test_a_work_has_one_note_that_changes_at_each_pause(chat, captured):
    chat.ask("Fix the retries")
    edit = {"type": "tool_use", "id": "call", "name": "Edit", "input": {"file_path": "/srv/shop/src/pay.py"}}
    chat.append(chat.line("assistant", {"content": [edit]}))
    assert captured(notes=True) == []
    chat.answer("Retries are fixed. Next: add a test.")
    [note] = captured(notes=True)
    assert note.content == "Asked: Fix the retries\nDone: Retries are fixed.\nFiles: shop/src/pay.py\nNext: add a test."
    chat.ask("Go on")
    chat.answer("Tested.")
    [later] = captured(notes=True)
    assert (later.id, later.shared, later.project) == (note.id, True, "shop")
    assert "Done: Tested." in later.content
    assert later.expires_at > note.expires_at


def test_notes_that_a_person_wrote_or_edited_are_left_alone(bench, alice, work, chat, captured):
    bench.memory_actions.note(work, "Mine", by=alice)
    chat.answer("One.")
    bench.memories.update(captured(notes=True)[1].id, content="Edited", by=alice)
    chat.answer("Two.")
    assert [note.content for note in captured(notes=True)] == ["Mine", "Edited", "Done: Two."]


@pytest.mark.parametrize("in_work", [True, False])
def test_what_a_person_asks_to_remember_is_kept_once(start_chat, captured, in_work):
    chat = start_chat(in_work)
    for prompt in (
        "Hi. REMEMBER: deploy on Tuesdays",
        "remember: Deploy on Tuesdays.",
        "[memory.talk] Hi. Remember: x",
    ):
        chat.ask(prompt)
        chat.answer("Remember: I am an agent")
    [memory] = captured()
    assert (memory.content, memory.quote) == ("deploy on Tuesdays", "REMEMBER: deploy on Tuesdays")
    assert (memory.review, memory.round, memory.shared, memory.project) == ("kept", "1", in_work, "shop")


def test_an_answer_that_leaves_nothing_to_note_holds_up_no_later_note(chat, captured):
    chat.answer("Next:")
    assert captured(notes=True) == []
    chat.ask("Go on")
    chat.answer("The tests pass.")
    assert [note.content for note in captured(notes=True)] == ["Asked: Go on\nDone: The tests pass."]


def test_a_project_whose_name_has_an_invisible_character_gets_its_note(bench, work, tmp_path, captured):
    project = bench.projects.at(tmp_path / "web\N{SOFT HYPHEN}shop")
    chat = Transcript(tmp_path / "chat.jsonl")
    follow(bench, "claude", "chat", chat.path, place=Place(work), user="alice", project=project)
    chat.answer("The tests pass.")
    assert [note.project for note in captured(notes=True)] == ["web\N{SOFT HYPHEN}shop"]


def test_imported_history_is_not_read(bench, start_chat, captured):
    chat = start_chat(in_work=False)
    chat.append(chat.line("user", {"content": "Remember: old times"}, timestamp="2020-01-01T00:00:00Z"))
    assert (captured(), bench.conversations.stored.count("chat0")) == ([], 1)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("好。记住\uff1a周五不发布", ["周五不发布"]),
        ("记住: a\n- Please remember\uff1ab", ["a", "b"]),
        ("I can't remember: was it red?\n> Remember: quoted\n```\nremember: true\n```\nRemember:", []),
    ],
)
def test_requests_are_told_from_other_uses_of_the_word(prompt, wanted):
    assert [content for content, _ in requests_in(prompt)] == wanted


@given(st.lists(st.sampled_from(["Remember:", "记住:", "\n", " ", "```", ">", ". ", "x", "\u3000"])).map("".join))
def test_a_request_is_never_blank_and_lies_in_its_quote(prompt):
    assert all(content.strip() and content in quote for content, quote in requests_in(prompt))


@pytest.mark.parametrize(
    ("new", "known"),
    [
        ("Retry 5 times", "Retry 3 times"),
        ("Use tabs here", "Never use tabs here"),
        ("a, not b", "b, not a"),
        ("use npm for installs", "Use pnpm instead of npm for installs"),
    ],
)
def test_a_small_change_of_meaning_is_not_a_repeat(new, known):
    assert not adds_nothing(new, known)
