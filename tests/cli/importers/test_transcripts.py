import json
import shutil
from pathlib import Path

import pytest

from memorytalk.base.settings import Settings
from memorytalk.base.values.imports import ImportReport
from memorytalk.cli.importers import transcripts
from memorytalk.errors import Invalid
from memorytalk.knowledge.index import cursor_of
from memorytalk.works.trace.store import Place
from tests.works.trace.conftest import follow

SAMPLES = Path(__file__).parents[2] / "works/trace/samples"
IDS = {
    "claude": "6e6a43d4-c2d8-4263-a4ca-2ac06a1a64db",
    "codex": "01a2ad0a-c856-7ca0-ab35-69b78c70c86b",
    "kimi": "session_2353aae9-d953-4d80-babb-77b10597dd7e",
}
TIME = {"timestamp": "2025-09-01T10:00:00Z"}


@pytest.fixture
def adopt(bench, bring):
    def store(batch, by):
        return bench.importer.import_transcript(*batch, by=by)

    return lambda agent, path: bring(transcripts.read(agent, path), store, most=1)


@pytest.fixture
def rounds(bench):
    return lambda: list(bench.conversations.stored.since(0)[0])


def write(path, *records):
    with path.open("a") as file:
        file.writelines(json.dumps(TIME | record) + "\n" for record in records)
    return path


def typed(text, **more):
    return {"type": "user", "message": {"content": text}, **more}


@pytest.mark.parametrize("agent", IDS)
def test_a_folder_is_imported_once_with_its_subagents(agent, adopt, rounds):
    assert adopt(agent, SAMPLES / agent) == ImportReport(imported=1)
    first = rounds()
    assert {(row.conversation, row.user) for row in first} == {(IDS[agent], "alice")}
    assert first[0].text.startswith("Where is the cart total set?")
    assert any(row.subagent for row in first)
    assert adopt(agent, SAMPLES / agent) == ImportReport(skipped=1)
    assert rounds() == first


def test_only_its_importer_finds_a_past_conversation(bench, alice, adopt):
    adopt("claude", SAMPLES / "claude")
    found = [bench.search("cart total", limit=5, by=by).hits for by in (alice, bench.accounts.owner(None))]
    assert [bool(hits) for hits in found] == [True, False]


@pytest.mark.parametrize("agent", IDS)
def test_a_captured_conversation_is_neither_moved_nor_doubled(agent, bench, alice, adopt, rounds, tmp_path):
    work = bench.works.create("Ship", by=alice).id
    place = Place(work, bench.worklets.open(work, "https://example.invalid", by=alice).id)
    (live,) = transcripts.read(agent, shutil.copytree(SAMPLES / agent, tmp_path / agent))
    follow(bench, agent, IDS[agent], Path(live.path), place=place, user="bob", project="shop")
    captured = bench.conversations.rounds(place.worklet, limit=1000)
    assert adopt(agent, SAMPLES / agent) == ImportReport(skipped=1)
    assert len(rounds()) == len(captured)
    assert bench.conversations.last_answer(work) == "Welcome back. 欢迎回来。"


def test_the_project_comes_from_the_recorded_directory(bench, adopt, rounds, tmp_path):
    (tmp_path / "shop").mkdir()
    write(tmp_path / "a.jsonl", typed("here", cwd=str(tmp_path / "shop")))
    write(tmp_path / "b.jsonl", typed("gone", cwd="C:\\Users\\alice\\blog"))
    adopt("claude", tmp_path)
    session = shutil.copytree(SAMPLES / "kimi", tmp_path / "kimi") / IDS["kimi"]
    (session / "state.json").write_text(json.dumps({"cwd": str(tmp_path / "shop")}))
    adopt("kimi", session)
    assert [row.project for row in rounds()[:3]] == ["shop", "blog", "shop"]
    assert [project.name for project in bench.projects.all()] == ["shop"]


def test_an_older_claude_codes_prompts_are_kept_and_its_commands_are_not(adopt, rounds, tmp_path):
    path = write(tmp_path / "a.jsonl", typed("<command-name>/clear</command-name>"), typed("<div> is off centre"))
    adopt("claude", path)
    assert [(row.role, row.text) for row in rounds()] == [("human", "<div> is off centre")]


def test_an_older_codexs_messages_and_tools_are_kept(adopt, rounds, tmp_path):
    records = [
        ("session_meta", {"id": "old"}),
        ("event_msg", {"type": "user_message", "message": "List it"}),
        ("response_item", {"type": "function_call", "call_id": "1", "name": "shell", "arguments": '{"cmd": "ls"}'}),
        ("response_item", {"type": "function_call_output", "call_id": "1", "output": "cart.py"}),
        ("event_msg", {"type": "agent_message", "message": "One file."}),
    ]
    adopt("codex", write(tmp_path / "rollout.jsonl", *({"type": kind, "payload": each} for kind, each in records)))
    assert [row.text for row in rounds()] == ["List it", "shell\ncmd: ls", "cart.py", "One file."]


def test_a_conversation_that_went_on_is_brought_up_to_date(adopt, rounds, tmp_path):
    adopt("claude", write(tmp_path / "a.jsonl", typed("one")))
    assert adopt("claude", write(tmp_path / "a.jsonl", typed("two"))) == ImportReport(imported=1)
    assert [row.text for row in rounds()] == ["one", "two"]


def test_broken_lines_and_files_are_listed(adopt, rounds, tmp_path):
    (tmp_path / "a.jsonl").write_text("{oops\n")
    write(tmp_path / "a.jsonl", typed("kept"))
    write(tmp_path / "b.jsonl", {"type": "summary"})
    report = adopt("claude", tmp_path)
    assert [Path(problem.record).name for problem in report.problems] == ["a.jsonl, line 1", "b.jsonl"]
    assert [row.text for row in rounds()] == ["kept"]


def test_another_agents_transcripts_are_refused_by_name(adopt):
    with pytest.raises(Invalid, match="no Claude Code conversation") as refusal:
        adopt("claude", SAMPLES / "codex")
    assert "import codex" in refusal.value.hint


def test_the_default_folder_is_the_agents_own_unless_one_is_set():
    settings = Settings({"HOME": "/home/a", "CODEX_HOME": "/codex", "MEMORY_TALK_KIMI_SESSIONS": "/kimi"})
    folders = [str(transcripts.default_path(agent, settings)) for agent in IDS]
    assert folders == ["/home/a/.claude/projects", "/codex/sessions", "/kimi"]


def test_search_waits_for_all_of_an_import_and_recall_for_none_of_it(bench, alice, adopt, tmp_path):
    said = [typed(f"Remark {number}") for number in range(100)]
    adopt("claude", write(tmp_path / f"{IDS['claude']}.jsonl", *said, typed("The walrus came last.")))
    bench.brief_requests.for_query("walrus", directory=None, by=alice)
    assert bench.index.run(lambda db: cursor_of(db, "rounds")) is None
    assert [hit.kind for hit in bench.search("walrus", limit=5, by=alice).hits] == ["round"]


def test_an_older_claudes_subagent_is_read_with_its_own_parent_and_an_orphan_is_named(adopt, rounds, tmp_path):
    reply = {"type": "assistant", "isSidechain": True, "message": {"content": [{"type": "text", "text": "Counted."}]}}
    for session in ("a", IDS["claude"]):
        write(tmp_path / f"{session}.jsonl", typed("Count them", sessionId=session))
    write(tmp_path / "agent-1.jsonl", reply | {"sessionId": IDS["claude"]})
    write(tmp_path / "agent-2.jsonl", reply | {"sessionId": "deleted"})
    report = adopt("claude", tmp_path)
    assert [(row.conversation, row.subagent) for row in rounds() if row.subagent] == [(IDS["claude"], "agent-1")]
    assert [Path(problem.record).name for problem in report.problems] == ["agent-2.jsonl"]


@pytest.mark.slow
def test_records_that_were_not_understood_are_named_by_line_and_kind(bench, adopt, tmp_path):
    strange = typed("Private words", type="hologram")
    report = adopt("claude", write(tmp_path / "a.jsonl", typed("kept"), strange, strange, typed([{"no": "type"}])))
    assert [(Path(problem.record).name, problem.reason) for problem in report.problems] == [
        ("a.jsonl, line 2", "Its record, of the kind `hologram`, was not understood. The file has 1 more like it."),
        ("a.jsonl, line 4", "Its record, of the kind `user`, was not understood."),
    ]
    assert bench.conversations.unknown_records() == {"claude": {"hologram": 2, "user": 1}}


def test_an_archived_qwen_conversation_is_imported(adopt, tmp_path):
    (folder := tmp_path / "shop/chats/archive").mkdir(parents=True)
    write(folder / "a.jsonl", {"type": "user", "sessionId": "a", "message": {"parts": [{"text": "Hello"}]}})
    assert adopt("qwen", tmp_path) == ImportReport(imported=1)
