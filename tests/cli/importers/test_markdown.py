from dataclasses import replace
from functools import partial

import pygit2
import pytest

from memorytalk.base.values.imports import ImportReport
from memorytalk.cli.importers import markdown
from memorytalk.errors import Invalid, Unsafe
from tests.support import git


def left_out(report):
    return [problem.record.rpartition("/shop/")[2] for problem in report.problems]


def commit(path, *files):
    git(path, "init", "-q")
    git(path, "add", "-f", *files)
    git(path, "-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "Start")


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, data in files.items():
            (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "shop" / name).write_bytes(data)
        return tmp_path / "shop"

    return folder


@pytest.fixture
def keep(bench, bring):
    return lambda path, insist=False, **options: bring(
        markdown.read(path, "notes", insist=insist), partial(bench.importer.import_origin, insist=insist), **options
    )


@pytest.fixture
def origin(bench):
    return lambda: {path: blob.data for path, blob in bench.metas.repository.head.walk("notes")}


def test_files_are_kept_byte_for_byte_and_only_once(folder, keep, origin):
    files = {"CLAUDE.md": b"\xef\xbb\xbf# Rules\r\n", "adr/1 决定.MD": "决定".encode("gb18030"), ".claude/a.md": b""}
    path = folder(files | {"node_modules/x/README.md": b"theirs", ".git/x.md": b"", "cart.py": b""})
    report = keep(path)
    assert (report.imported, left_out(report)) == (3, ["node_modules"])
    assert origin() == {f"notes/{name}": data for name, data in files.items()}
    assert keep(path) == ImportReport(skipped=3, problems=report.problems)


def test_a_changed_file_is_reported_and_the_earlier_one_stays(folder, keep, origin):
    keep(folder({"a.md": b"old"}))
    (problem,) = keep(folder({"a.md": b"new", "b.md": b"b"})).problems
    assert (problem.record, "meta rm origin" in problem.reason) == ("notes/a.md", True)
    assert origin() == {"notes/a.md": b"old", "notes/b.md": b"b"}


def test_a_refused_path_does_not_stop_the_others(folder, keep, origin):
    report = keep(folder({"a.md": b"1", "b\\c.md": b"2", "x.card/readme.md": b"3", "z.md": b"4"}))
    assert [problem.record for problem in report.problems] == ["notes/b\\c.md", "notes/x.card/readme.md"]
    assert list(origin()) == ["notes/a.md", "notes/z.md"]


def test_a_link_is_followed_only_within_the_folder(folder, keep, origin, tmp_path):
    path = folder({"AGENTS.md": b"rules"})
    (tmp_path / "diary").write_text("private")
    (path / "CLAUDE.md").symlink_to("AGENTS.md")
    (path / "out.md").symlink_to(tmp_path / "diary")
    assert len(keep(path).problems) == 1
    assert origin() == {"notes/AGENTS.md": b"rules", "notes/CLAUDE.md": b"rules"}


def test_the_default_folder_is_the_project_and_the_place_in_it(bench, folder):
    path = folder({"docs/adr/1.md": b""})

    def default(place):
        return markdown.default_folder(path / place, lambda directory: bench.importer.project_at(directory))

    assert default("docs/adr") == "adr"
    pygit2.init_repository(path, origin_url="git@example.invalid:team/store.git")
    assert [default(place) for place in ("", "docs", "docs/adr/1.md")] == ["store", "store/docs", "store/docs/adr"]


def test_other_files_are_refused(folder, keep):
    path = folder({"conversations.json": b"[]"})
    for given in (path, path / "conversations.json"):
        with pytest.raises(Invalid, match="Markdown file"):
            keep(given)


def test_what_git_ignores_stays_out_and_is_named(folder, keep, origin):
    names = ["a.md", "mine.md", ":x.md", "build/b.md", "build/c/d.md", "out/kept.md", "out/new.md", "lib/e.md"]
    rules = {".gitignore": b"mine.md\n:x.md\nbuild/\nout/\n", "lib/.gitignore": b"own.md\n"}
    path = folder(dict.fromkeys([*names, "lib/own.md", "excluded.md", "CLAUDE.local.md"], b"text") | rules)
    commit(path / "lib", "e.md")
    commit(path / "build/c", "d.md")
    commit(path, "out/kept.md")
    (path / ".git/info").mkdir(exist_ok=True)
    (path / ".git/info/exclude").write_text("excluded.md\n")
    (path / "link.md").symlink_to("mine.md")
    private = [":x.md", "CLAUDE.local.md", "build", "excluded.md", "lib/own.md", "link.md", "mine.md", "out/new.md"]
    for insist in (False, True):
        assert left_out(keep(path, insist)) == private
        assert list(origin()) == ["notes/a.md", "notes/lib/e.md", "notes/out/kept.md"]


def test_an_ignored_path_is_taken_only_by_name_from_a_person_who_insists(folder, keep, origin, alice):
    path = folder({".gitignore": b"mine*\n", "mine.md": b"a", "mine/b.md": b"b"})
    commit(path, ".gitignore")
    for name in ("mine.md", "mine"):
        assert left_out(keep(path / name)) == [name]
        with pytest.raises(Unsafe):
            keep(path / name, insist=True, by=replace(alice, proof="tool"))
        assert keep(path / name, insist=True) == ImportReport(imported=1)
    assert origin() == {"notes/mine.md": b"a", "notes/b.md": b"b"}


def test_nothing_is_taken_where_git_cannot_say(folder, keep, origin):
    (problem,) = keep(folder({".git": b"gitdir: /gone", "a.md": b"a"})).problems
    assert ("Git cannot say" in problem.reason, origin()) == (True, {})


def test_a_worktree_and_a_linked_folder_are_named_and_not_entered(folder, keep, origin, tmp_path):
    path = folder({"a.md": b"a", "../team/style.md": b"b", ".drafts/c.md": b"c", ".d.md": b"d", ".cache/x": b""})
    commit(path, "a.md")
    git(path, "worktree", "add", "-q", ".claude/worktrees/one")
    (path / "team").symlink_to(tmp_path / "team")
    assert left_out(keep(path)) == [".claude/worktrees/one", ".d.md", ".drafts", "team"]
    assert list(origin()) == ["notes/a.md"]
    assert keep(path / "team").imported == keep(path / ".claude/worktrees/one").skipped == 1


def test_other_agents_rules_are_imported(folder, keep, origin):
    rules = [".clinerules/tests.md", ".cursorrules", ".roo/rules/style.txt", ".windsurf/rules/a.md"]
    assert keep(folder(dict.fromkeys([*rules, "rules/list.txt"], b"Test first."))) == ImportReport(imported=4)
    assert list(origin()) == [f"notes/{name}" for name in rules]


def test_a_file_with_a_secret_stays_out_until_a_person_insists(folder, keep, origin):
    path = folder({"a.md": b"a", "deploy.md": b"Deploy:\nghp_" + b"a1B2c3" * 6, "z.md": b"z"})
    (problem,) = keep(path).problems
    assert (problem.record, "line 2" in problem.reason) == ("notes/deploy.md", True)
    assert list(origin()) == ["notes/a.md", "notes/z.md"]
    assert keep(path, insist=True) == ImportReport(imported=1, skipped=2)


def test_the_report_names_an_encoding_that_is_not_utf_8(folder, keep):
    files = {"a.md": "Повторить платёж дважды".encode("cp1251"), "b.md": "Повторить".encode(), "c.md": b"\0\1\2"}
    guessed, binary = keep(folder(files)).warnings
    assert "notes/a.md is not UTF-8, and was read as Windows-1251" in guessed
    assert "notes/c.md is not text" in binary
