import pygit2
import pytest

from memorytalk.errors import Invalid
from memorytalk.importing import markdown
from memorytalk.models.imports import ImportReport
from memorytalk.workbench.importing import import_origin, project_at


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, data in files.items():
            (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "shop" / name).write_bytes(data)
        return tmp_path / "shop"

    return folder


@pytest.fixture
def keep(bring):
    return lambda path: bring(markdown.read(path, "notes"), import_origin)


@pytest.fixture
def origin(bench):
    return lambda: {path: blob.data for path, blob in bench.metas.repository.head.walk("notes")}


def test_files_are_kept_byte_for_byte_and_only_once(folder, keep, origin):
    files = {"CLAUDE.md": b"\xef\xbb\xbf# Rules\r\n", "adr/1 决定.MD": "决定".encode("gb18030"), ".claude/a.md": b""}
    path = folder(files | {"node_modules/x/README.md": b"theirs", ".git/x.md": b"", "cart.py": b""})
    assert keep(path) == ImportReport(imported=3)
    assert origin() == {f"notes/{name}": data for name, data in files.items()}
    assert keep(path) == ImportReport(skipped=3)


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
        return markdown.default_folder(path / place, lambda directory: project_at(bench, directory))

    assert default("docs/adr") == "adr"
    pygit2.init_repository(path, origin_url="git@example.invalid:team/store.git")
    assert [default(place) for place in ("", "docs", "docs/adr/1.md")] == ["store", "store/docs", "store/docs/adr"]


def test_other_files_are_refused(folder, keep):
    path = folder({"conversations.json": b"[]"})
    for given in (path, path / "conversations.json"):
        with pytest.raises(Invalid, match="Markdown file"):
            keep(given)
