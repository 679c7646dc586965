import json
import shutil
from dataclasses import replace

import pytest

from memorytalk.base.actor import Actor
from memorytalk.base.settings import Settings
from memorytalk.cli.importers import agent_memories
from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.filters import Filter
from tests.support import git, make_repository
from tests.support.agent_memories import claude_folder, task_group, topic, write

RULE = "Refunds go through the ledger service."
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path.resolve() / "me").mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home


@pytest.fixture
def shop(home):
    return make_repository(home / "shop")


@pytest.fixture
def folder(home, shop):
    return claude_folder(home, shop)


@pytest.fixture
def take(bench, alice, home, bring):
    def take(kind="claude-code", path=None, *, project=None, **variables):
        def store(batch, by):
            return bench.importer.import_memory_folder(replace(batch[0], project=project), by=by)

        return bring(agent_memories.read(kind, path, Settings({"HOME": str(home), **variables})), store, most=1)

    return take


@pytest.fixture
def placed(stored):
    """Each memory's first line, with its project."""
    return lambda: sorted(((each.content.splitlines()[0], each.project) for each in stored()), key=str)


def ran_in(home, directory, session="s1"):
    with write(home / ".claude/history.jsonl", None).open("a") as history:
        print(json.dumps({"display": "hi", "project": str(directory), "sessionId": session}), file=history)


def counts(report):
    return report.imported, report.updated, report.removed, report.skipped


def test_a_topic_file_is_a_private_unreviewed_memory_and_the_index_is_none(bench, alice, folder, take, stored):
    write(folder / "refunds.md", topic(f"{RULE}\n\n**Why:** audits. Use {TOKEN}.", description="Refunds: how"))
    write(folder / "MEMORY.md", "# Memory index\n\n## Feedback\n- [Refunds](refunds.md) — how\n- [Gone](gone.md) — x\n")
    assert counts(take()) == (1, 0, 0, 0)
    [memory] = stored()
    assert memory.content.startswith(f"Refunds: how\n\n{RULE}") and TOKEN not in repr(memory)
    assert (memory.project, memory.shared, memory.review) == ("shop", False, None)
    assert (memory.tags, memory.created_at[:10]) == (["claude-code", "feedback"], "2026-03-02")
    assert stored(Actor("bob")) == []
    assert counts(take()) == counts(take(path=folder)) == counts(take(path=folder / "refunds.md")) == (0, 0, 0, 1)
    assert bench.memories.page(Filter(review="pending"), limit=9, by=alice).total == 0


def test_an_older_index_and_topic_file_give_a_memory_for_each_section(folder, take, stored):
    write(folder / "debugging.md", "# Debugging\n\n## Flaky carts\n\n```sh\n# not a heading\nmake seed\n```\n")
    write(
        folder / "MEMORY.md",
        "# Shop\n\n## 构建\n- 用 pnpm\n- See `debugging.md`\n\n## Docs\n- Keep README.md short\n"
        "- Seed the carts before each test run (see debugging.md)\n",
    )
    take()
    assert {each.content for each in stored()} == {
        "Flaky carts\n```sh\n# not a heading\nmake seed\n```",
        "构建\n- 用 pnpm",
        "Docs\n- Keep README.md short\n- Seed the carts before each test run (see debugging.md)",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_loose_front_matter_and_windows_text_are_read(folder, take, stored, encoding):
    text = f"---\r\nname: a\r\ndescription: 退款: 规则\r\ntype: project\r\nmodified: lately\r\n---\r\n{RULE}\r\n"
    write(folder / "a.md", None).write_bytes(text.encode(encoding))
    take()
    assert [(each.content, each.tags[1]) for each in stored()] == [(f"退款: 规则\n\n{RULE}", "project")]


def test_memories_follow_their_files(folder, take, stored):
    write(folder / "a.md", topic("Retry twice."))
    take()
    [first] = stored()
    write(folder / "a.md", topic("Never retry."))
    assert counts(take()) == (0, 1, 0, 0)
    assert [(each.id, each.content, each.review) for each in stored()] == [(first.id, "Never retry.", None)]
    (folder / "a.md").rename(folder / "b.md")
    assert counts(take()) == (0, 0, 0, 1) and stored()[0].id == first.id
    (folder / "b.md").unlink()
    assert counts(take()) == (0, 0, 1, 0) and stored() == []
    write(folder / "b.md", topic("Never retry."))
    assert counts(take()) == (1, 0, 0, 0)


def test_a_long_file_that_shrinks_leaves_no_old_piece(folder, take, stored):
    write(folder / "a.md", topic("\n\n".join(f"Fact {number} about carts." for number in range(900))))
    assert take().imported == 3
    write(folder / "a.md", topic(RULE))
    take(path=folder / "a.md")
    assert [each.content for each in stored()] == [RULE]


def test_a_file_that_is_unreadable_or_not_given_is_not_taken_for_deleted(folder, take, stored):
    write(folder / "a.md", topic("Retry twice."))
    write(folder / "b.md", topic(RULE))
    take()
    take(path=folder / "a.md")
    (folder / "b.md").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    assert [(each.record, each.reason) for each in take().problems] == [(str(folder / "b.md"), "It is not text.")]
    assert len(stored()) == 2


def test_what_a_person_did_to_a_memory_outlasts_the_file(bench, alice, folder, take, stored):
    for name in "abc":
        write(folder / f"{name}.md", topic(f"Rule {name}."))
    take()
    edited, shared, deleted = sorted(stored(), key=lambda each: each.content)
    bench.memory_actions.edit(edited.id, content="My words.", by=alice)
    bench.memory_actions.edit(shared.id, shared=True, by=alice)
    bench.memories.delete(deleted.id, by=alice)
    assert (counts(report := take()), report.problems) == ((0, 0, 0, 3), [])
    for name in "abc":
        write(folder / f"{name}.md", topic(f"Private {name}."))
    assert len(take().problems) == 2
    for name in "abc":
        (folder / f"{name}.md").unlink()
    take()
    assert {each.content for each in stored()} == {"My words.", "Rule b."}


@pytest.mark.parametrize("name", ["my-shop.v2", "my shop_x", "商店😀", "x" * 150 + "/" + "y" * 90 + "/api"])
def test_a_directory_is_found_from_its_folders_name_alone(bench, home, take, placed, name):
    repository = make_repository(home / name)
    write(claude_folder(home, repository) / "a.md", topic(RULE))
    assert take().warnings == []
    assert placed() == [(RULE, bench.projects.at(repository))]


def test_directories_with_one_folder_name_are_told_apart_by_the_session(home, take, placed):
    shop, bank = make_repository(home / "商店"), make_repository(home / "银行")
    git(bank, "worktree", "add", home / "elsewhere")
    folder = claude_folder(home, shop)
    assert folder == claude_folder(home, bank)
    ran_in(home, shop / "src", "s1")
    ran_in(home, home / "elsewhere", "s2")
    ran_in(home, bank, "s3")
    for session in ("s1", "s2", "lost"):
        write(folder / f"{session}.md", topic(f"From {session}.", session=session))
    assert len(take().warnings) == 1
    (_, unknown), *known = placed()
    assert known == [("From s1.", "商店"), ("From s2.", "银行")] and unknown not in (None, "商店", "银行")


def test_a_directory_that_is_gone_gives_no_other_project_its_memories(bench, home, shop, take, placed):
    write(claude_folder(home, home / "shop-old") / "a.md", topic("Unrecorded."))
    for name, directory in [("Recorded.", home / "bank"), ("Worktree.", shop / ".claude/worktrees/fix")]:
        ran_in(home, directory, name)
        write(claude_folder(home, directory) / "a.md", topic(name))
    assert "--project" in take().warnings[0]
    projects = dict(placed())
    assert projects.pop("Unrecorded.").endswith("-me-shop-old")
    assert projects == {"Recorded.": "bank", "Worktree.": "shop"}
    assert [each.name for each in bench.projects.all()] == ["shop"]

    make_repository(home / "shop-old", "git@example.invalid:team/legacy.git")
    take(path=claude_folder(home, home / "bank"), project="SHOP")
    take()
    shutil.rmtree(home / "shop-old")
    take()
    assert placed() == [("Recorded.", "shop"), ("Unrecorded.", "legacy"), ("Worktree.", "shop")]


def test_the_folders_that_settings_name_are_read(home, shop, take, placed):
    bank = make_repository(home / "bank")
    ran_in(home, shop, "s1")
    ran_in(home, bank, "s2")
    for settings, name in [(".claude/settings", "all"), ("bank/.claude/settings.local", "own")]:
        write(home / f"{settings}.json", json.dumps({"autoMemoryDirectory": f"~/{name}"}))
    write(shop / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/diary"}))
    write(home / "diary/a.md", "A repository that is not trusted names this.")
    write(home / "all/a.md", topic("Of the shop.", session="s1"))
    write(home / "all/b.md", topic("Of the user.", type="user"))
    write(home / "own/a.md", topic("Of the bank."))
    take()
    assert placed() == [("Of the bank.", "bank"), ("Of the shop.", "shop"), ("Of the user.", None)]


def test_each_path_on_the_way_to_a_memory_finds_it(home, folder, take, placed):
    write(folder / "a.md", topic(RULE))
    moved = (home / ".claude").rename(home / "config") / folder.relative_to(home / ".claude")
    assert take(CLAUDE_CONFIG_DIR=str(home / "config")).imported == 1
    assert [take(path=path).skipped for path in (moved, *moved.parents[:3])] == [1] * 4
    assert placed() == [(RULE, "shop")]
    with pytest.raises(Invalid, match="another agent's"):
        take("codex", moved)


def test_codexs_notes_go_to_the_projects_of_their_groups(home, shop, take, placed, stored):
    bank = make_repository(home / "my bank")
    groups = [
        task_group("Refunds", shop, RULE, f"Call it with {TOKEN}"),
        task_group("Both", f"`{shop}/src` and {bank} plus its CI/CD files", "Squash."),
        task_group("Releases", "any release workflow", "Tag first.", ran_in=bank),
        task_group("Old", home / "code/gone", "Use Python 2."),
    ]
    write(home / "codex/memories/MEMORY.md", "\n".join(groups))
    summary = (
        f"v1\n\n## User preferences\n- 回答要简短。\n- {RULE}\n\n## What's in Memory\n### shop\n- refunds: ledger\n"
    )
    write(home / "codex/memories/memory_summary.md", summary)
    write(home / "codex/memories/raw_memories.md", "# Raw\n\nNot yet consolidated.\n")
    take("codex", CODEX_HOME=str(home / "codex"))
    assert TOKEN not in repr(stored())
    assert placed()[1:] == [
        (RULE, "shop"),
        ("Squash.", "my bank"),
        ("Squash.", "shop"),
        ("Tag first.", "my bank"),
        ("Use Python 2.", "gone"),
        ("回答要简短。", None),
    ]
    assert counts(take("codex", home / "codex/memories")) == (0, 0, 0, 7)

    write(home / "codex/memories/MEMORY.md", task_group("Refunds", shop, "Refunds go by hand.", RULE))
    assert counts(take("codex", home / "codex/memories/MEMORY.md")) == (1, 0, 5, 1)


@pytest.mark.slow
def test_the_command_needs_only_one_of_memories_and_transcripts(server):
    assert "has no memory files" in server.run("import", "codex", "--memories-only").stderr
    shop = make_repository(server.root / "shop")
    write(server.root / ".codex/memories_v2/memory_summary.md", "v1\n\n## User Profile\n\nRuns a shop.\n")
    claude_folder(server.root, shop).mkdir(parents=True)
    assert "holds no Claude Code conversation" in server.run("import", "claude-code").stderr
    note = write(claude_folder(server.root, shop) / "a.md", topic(RULE))
    assert server.json("import", "codex")["imported"] == 1
    assert server.cli("import", "claude-code").startswith("1 imported, 0 already here, 0 left out.\nMemories")

    said = {"type": "user", "cwd": str(shop), "timestamp": "2026-03-02T09:00:00Z", "message": {"content": "Hello"}}
    write(note.parent.with_name("s1.jsonl"), json.dumps(said) + "\n")
    write(note, topic("Never refund."))
    assert server.cli("import", "cc", "--memories-only").startswith("0 imported, 1 updated, 0 already here")
    assert server.cli("import", "cc", "--share").startswith("1 imported, 1 already here")
    assert [each["shared"] for each in server.json("memory", "list")["memories"]] == [False, False]
    assert "Never refund" not in server.cli("review", "--json") + server.cli("memory", "review", "--json")
    assert server.run("import", "cc", "--project", "shop").returncode == 2
