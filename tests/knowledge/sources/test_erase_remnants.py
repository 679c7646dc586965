"""`erase` names each place that holds a text and that it cannot change."""

import json

from memorytalk.base.actor import SYSTEM
from memorytalk.base.values.imports import PastTranscript
from memorytalk.cli.commands.erase import _describe
from tests.support import git, make_repository
from tests.support.worktrees import write

TEXT = 'Door "quokka" 密码'


def remnants(bench, by):
    found = bench.eraser.erase(TEXT.upper(), by=by)
    assert not found.remnants or "No record" not in _describe(found)
    return [(each.kind, each.name) for each in found.remnants]


def test_learned_documents_and_commits_are_named_even_when_excluded(bench, alice, team):
    team.commit(laptop := team.clone("laptop"), {"door.md": TEXT.replace(" ", "\n")}, f"Note that {TEXT}")
    team.send(laptop)
    team.choose(exclude=["door.md"])
    team.commit(bank := make_repository(team.root / "bank"), {"vault.md": TEXT}, push=False)
    bench.sources.learn(bank, by=alice)
    names = ["bank:vault.md", f"shop:commit {git(laptop, 'rev-parse', 'HEAD')[:12]}", "shop:door.md"]
    assert remnants(bench, alice) == [("source", name) for name in names]


def test_transcripts_are_named_but_not_a_teammates_private_one(bench, alice, instance, tmp_path):
    line = json.dumps({"type": "user", "timestamp": "2026-03-02T09:00:00Z", "message": {"content": TEXT}}) + "\n"
    copy = instance.home / "hosts/box/w1/files/home/s.jsonl"
    write(tmp_path, {"alice.jsonl": line, "bob.jsonl": line, copy: line})
    bench.accounts.add("bob", by=SYSTEM)
    for user in ("alice", "bob"):
        past = PastTranscript(agent="claude", conversation=user, path=str(tmp_path / f"{user}.jsonl"), directory=None)
        bench.importer.import_transcript(past, by=bench.accounts.owner(user))
    for _ in range(2):  # Also when the rounds no longer hold it.
        assert remnants(bench, alice) == [("transcript", str(tmp_path / "alice.jsonl")), ("host_transcript", str(copy))]


def test_worktrees_settings_and_plain_files_are_named(bench, alice, instance, tmp_path):
    bench.projects.at(shop := make_repository(tmp_path / "shop"))
    work = bench.works.create("Doors", by=alice).id
    bench.worklets.open(work, f"sh://{shop}", worktree=True, by=alice)
    write(folder := instance.home / "worktrees" / work, {"a.txt": TEXT})
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Note")
    write(instance.home, {f"worktrees/{work}/b.txt": TEXT, "metas/note.md": TEXT, "prompts/extract.md": TEXT})
    bench.projects.change("shop", check=f"unlock {TEXT}", by=alice)
    assert remnants(bench, alice) == [
        *(("worktree", str(folder / name)) for name in ("a.txt", "b.txt")),
        ("project", "shop"),
        *(("file", str(instance.home / name)) for name in ("metas/note.md", "prompts/extract.md")),
    ]
