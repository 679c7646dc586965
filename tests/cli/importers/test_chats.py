import json
import shutil
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorytalk.base.actor import SYSTEM
from memorytalk.base.values.imports import ForeignMemory, ImportReport, SkippedRecord
from memorytalk.cli.importers import chatgpt, claude_ai
from memorytalk.cli.importers.records import PIECE_CHARACTERS, pieces
from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.drafts import CONTENT_CHARACTERS

BREAD = [
    "Why is my sourdough flat? 面包为什么发不起来",
    "The starter is too cold.",
    "Thanks, I will warm it in the café.",
]


def chat(name, *texts):
    messages = [{"uuid": f"{name}{n}", "sender": "human", "text": text} for n, text in enumerate(texts)]
    return {"uuid": name, "name": name, "created_at": "2025-01-01T00:00:00Z", "chat_messages": messages}


def contents(found):
    return [memory.content for memory in found]


@pytest.fixture
def export(tmp_path):
    def export(*records):
        (tmp_path / "conversations.json").write_text(json.dumps(records))
        return tmp_path / "conversations.json"

    return export


@pytest.fixture
def bread(samples):
    return json.loads((samples / "chatgpt/conversations.json").read_bytes())[0]


def test_chatgpt_gives_what_was_said_on_the_shown_branch(samples, bring, stored):
    assert bring(chatgpt.read(samples / "chatgpt")) == ImportReport(imported=3)
    assert contents(stored()) == BREAD
    first, answer, undated = stored()
    assert first.source == {"tool": "chatgpt", "session_id": "c-bread", "timestamp": "2024-06-01T10:00:01.500Z"}
    assert (first.type, first.tags, first.created_at) == ("episodic", ["chatgpt", "chat"], first.source["timestamp"])
    assert answer.metadata == {"role": "assistant", "title": "Flat bread"}
    assert undated.created_at == answer.created_at


def test_current_node_picks_the_branch(bread, export):
    found = chatgpt.read(export(bread | {"current_node": "m4"}))
    assert contents(found) == [BREAD[0], "An answer that was regenerated."]


def test_without_current_node_the_latest_branch_is_taken(bread, export):
    assert contents(chatgpt.read(export(bread | {"current_node": None}))) == BREAD


def test_a_loop_in_the_tree_ends(bread, export):
    bread["mapping"]["root"]["parent"] = "m9"
    assert contents(chatgpt.read(export(bread))) == BREAD


def test_claude_gives_its_chats_memories_and_projects(samples, bring, stored):
    assert bring(claude_ai.read(samples / "claude-ai")) == ImportReport(imported=7)
    assert {memory.content: memory.tags[1:] for memory in stored()} == {
        "Plan a week in Tromsø.\n\nWe land on Monday.": ["chat"],
        "Start with the fjords.": ["chat"],
        "Travels by train.": ["memory"],
        "The garden faces north.": ["memory"],
        "Eats no fish.": ["memory"],
        "Use metric units.": ["project", "chat"],
        "Three raised beds.": ["project", "chat"],
    }
    assert "2025-03-01T08:00:05.000Z" in [memory.created_at for memory in stored()]


def test_a_zip_a_folder_of_zips_and_split_files_read_alike(tmp_path):
    (tmp_path / "zips").mkdir()
    with zipfile.ZipFile(tmp_path / "zips/conversations-000.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/conversations-001.json", json.dumps([chat("b", "two")]))
        archive.writestr("export/conversations-000.json", json.dumps([chat("a", "one")]))
        archive.writestr("export/shared_conversations.json", '[{"id": 1}]')
        archive.writestr("__MACOSX/export/._conversations-000.json", "\0")
        archive.extractall(tmp_path / "unpacked")
    outer = shutil.make_archive(tmp_path / "outer", "zip", tmp_path / "zips")
    for path in ("zips/conversations-000.zip", "zips", "unpacked", outer):
        assert contents(claude_ai.read(tmp_path / path)) == ["one", "two"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(samples, tmp_path, encoding):
    text = (samples / "chatgpt/conversations.json").read_text()
    (tmp_path / "saved.json").write_text(text, encoding=encoding, newline="\r\n")
    assert contents(chatgpt.read(tmp_path / "saved.json")) == BREAD


def test_a_later_export_adds_only_its_new_messages(export, bring, stored):
    bring(claude_ai.read(export(chat("a", "yes", "yes"))))
    assert bring(claude_ai.read(export(chat("a", "yes", "yes", "no")))) == ImportReport(imported=1, skipped=2)
    assert contents(stored()) == ["yes", "yes", "no"]


def test_chats_are_their_importers_alone(bench, samples, bring, stored):
    bob = bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)
    bring(chatgpt.read(samples / "chatgpt"))
    assert stored(bob) == []
    assert bring(chatgpt.read(samples / "chatgpt"), by=bob).imported == 3


def test_a_long_message_is_masked_and_then_split(export, bring, stored):
    text = "x" * 9_990 + " ghp_" + "a1" * 18 + " word" * 3_000
    assert bring(claude_ai.read(export(chat("a", text)))) == ImportReport(imported=3)
    assert " ".join(contents(stored())) == "x" * 9_990 + " [masked]" + " word" * 3_000


def test_characters_that_cannot_be_stored_do_not_lose_a_message(export, bring, stored):
    bring(claude_ai.read(export(chat("a", "cut \ud83d", "\ude00 and \0"))))
    assert contents(stored()) == ["cut \ufffd", "\ufffd and \ufffd"]


def test_each_unreadable_record_is_listed_and_the_rest_is_kept(export, bring, stored):
    odd = chat("odd", "first", "second", "third")
    del odd["chat_messages"][0]["sender"]
    odd["chat_messages"][1]["created_at"] = "last week"
    report = bring(claude_ai.read(export(7, {"chat_messages": []}, odd)))
    assert contents(stored()) == ["third"]
    assert report.problems == [
        SkippedRecord("conversations.json, record 1", "It is not a record of a Claude.ai export."),
        SkippedRecord("conversations.json, record 2", "It has no `uuid`."),
        SkippedRecord("conversations.json, record 3 ('odd'), message odd0", "It has no `sender`."),
        SkippedRecord("conversations.json, record 3 ('odd'), message odd1", "Its time, 'last week', is not one."),
    ]


def test_a_download_that_was_cut_short_keeps_its_whole_records(export, bring, stored):
    path = export(chat("a", "whole"), chat("b", "cut"))
    path.write_bytes(path.read_bytes()[:-20])
    (problem,) = bring(claude_ai.read(path)).problems
    assert "Nothing after record 1" in problem.reason
    assert contents(stored()) == ["whole"]


@pytest.mark.parametrize(
    ("data", "hint"),
    [
        (b'[{"chat_messages": []}]', "import claude-ai"),
        (b'{"omp_version": "0.1"}', "import omp"),
        (b"# Notes", "not JSON"),
        (b"PK\x03\x04 half a zip", "damaged"),
        (b"", "conversations.json"),
    ],
)
def test_another_kind_of_file_is_refused_with_the_way_on(tmp_path, data, hint):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(Invalid, match="not a ChatGPT export") as refusal:
        list(chatgpt.read(tmp_path / "file"))
    assert hint in refusal.value.hint


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["a", "字", " ", "\n", "\n\n", "b c"]), st.integers(1, 8_000)), max_size=6))
def test_pieces_fit_a_memory_and_lose_only_space(runs):
    text = "".join(run * times for run, times in runs)
    assert all(0 < len(piece) <= PIECE_CHARACTERS <= CONTENT_CHARACTERS for piece in pieces(text))
    assert "".join("".join(pieces(text)).split()) == "".join(text.split())


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@pytest.mark.parametrize(("reader", "folder"), [(chatgpt, "chatgpt"), (claude_ai, "claude-ai")])
@given(data=st.data())
def test_one_odd_field_never_stops_an_import(samples, export, reader, folder, data):
    sound, odd = (json.loads((samples / folder / "conversations.json").read_bytes())[0] for _ in range(2))
    expected = list(reader.read(export(sound)))
    holder, key = data.draw(st.sampled_from(list(_places(odd))))
    holder[key] = data.draw(st.sampled_from([None, True, -1e300, 7, "", "x", [], [1], {}, {"text": 1}]))
    found = [each for each in reader.read(export(odd, sound)) if isinstance(each, ForeignMemory)]
    assert contents(found[-len(expected) :]) == contents(expected)


def test_a_chat_can_be_found_and_then_erased(bench, alice, samples, bring):
    bring(chatgpt.read(samples / "chatgpt"))
    (hit,) = [
        hit for hit in bench.search("sourdough", limit=5, by=alice).hits if "sourdough" in hit.snippet + hit.title
    ]
    bench.memories.delete(hit.id, by=alice)
    assert hit.id not in [each.id for each in bench.search("sourdough", limit=5, by=alice).hits]
