import json

import pytest

from tests.support import make_repository, wait_until


def record(content, **fields):
    return {"content": content, "type": "semantic", "source": {"tool": "cursor"}, **fields}


def test_a_memory_is_added_shown_edited_shared_and_deleted(run, data):
    short = data("memory", "add", "-n 是干跑", "--tag", "cli", "--ttl", "7d", "--project", "shop")["id"][-8:]
    assert run("memory", "show", short).stdout.endswith("\n\n-n 是干跑\n")
    edited = data("memory", "edit", short, "Dry.", "--tag", "", "--ttl", "never", "--no-project")
    assert [edited[name] for name in ("content", "tags", "expires_at", "project")] == ["Dry.", [], None, None]
    assert "(shared" in run("memory", "share", short).stdout
    assert "(private" in run("memory", "share", short, "--unset").stdout
    assert run("memory", "edit", short).exit_code == 2
    assert run("memory", "delete", short).stdout.startswith("Erased")
    assert "not_found" in run("memory", "show", short).stderr


@pytest.mark.parametrize("verb", ["list", "search"])
def test_looking_crosses_projects_unless_narrowed(data, verb):
    data("memory", "add", "Deploy shop", "--tag", verb, "--tag", "ops", "--project", "shop")
    data("memory", "add", "Deploy blog", "--tag", verb, "--type", "procedural", "--project", "blog")

    def found(*options):
        page = data("memory", verb, *["deploy"] * (verb == "search"), "--tag", verb, *options)
        return {memory["project"] for memory in page["memories"]}

    assert found() == {"shop", "blog"}
    assert found("--tag", "OPS") == found("--project", "shop") == {"shop"}
    assert found("--type", "procedural") == {"blog"}


def test_the_directory_names_the_project_on_any_machine(shared, make_instance):
    api, token = make_repository(shared.root / "api"), shared.client().auth.create_key().token
    assert shared.json("memory", "add", "Here.", cwd=api)["project"] == "api"
    afar = make_instance().json("memory", "add", "Afar.", "--server", shared.url, "--token", token, cwd=api)
    assert afar["project"] == "api"


def test_what_is_captured_in_a_work_is_the_teams_and_in_its_project(shared, data, work):
    script = "CLAUDECODE=1 memory.talk memory add 'token=abc123 works' --tag captured"
    worklet = data("work", "attach", work, f"bash://{make_repository(shared.root / 'billing')}")["id"]
    data("work", "send", work, worklet, f"cd /; {script}")
    (added,) = wait_until(lambda: data("memory", "list", "--tag", "captured")["memories"])
    assert added["content"] == "token=[masked] works"
    for memory in (added, data("work", "note", work, "Halfway.")):
        assert (memory["shared"], memory["project"], memory["work"]) == (True, "billing", work)
    assert [each.content for each in shared.client().memories.notes(work).memories] == ["Halfway."]


def test_pruning_in_a_script_erases_only_with_yes(run, data):
    run("user", "add", "pruner")
    data("memory", "add", "Stale.", "--user", "pruner")
    prune = ("memory", "prune", "--days", "0", "--user", "pruner")
    assert "Add --yes" in run(*prune).stderr
    assert "Would erase 1." in run(*prune, "--yes", "--dry-run").stdout
    assert "Erased 1." in run(*prune, "--yes").stdout
    assert data(*prune)["total"] == 0


def test_promoting_and_then_deleting_both_say_that_git_keeps_the_card(run, data):
    memory = data("memory", "add", "Retry twice.")["id"]
    assert "git does not forget" in run("memory", "promote", memory, "shop/retries").stderr
    assert "shop/retries, which remains in git" in run("memory", "delete", memory).stderr


def test_an_export_brings_back_what_was_deleted_and_nothing_twice(data, tmp_path):
    memory, file = data("memory", "add", "Keep 我.", "--tag", "a", "--project", "shop"), str(tmp_path / "out.json")
    data("memory", "export", file)
    data("memory", "delete", memory["id"])
    assert [data("memory", "import", file)["imported"] for _ in range(2)] == [1, 0]
    unkept = {"review": None, "standing": "unreviewed"}  # An export does not say who kept it.
    assert data("memory", "show", memory["id"]) | {"remarks": [], "similar": []} == memory | unkept


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_an_export_is_read_however_it_was_saved(data, encoding):
    text = json.dumps({"memories": [record("重试两次", tags=[encoding])]}, ensure_ascii=False, indent=1)
    data("memory", "import", "-", stdin=text.replace("\n", "\r\n").encode(encoding))
    assert [each["content"] for each in data("memory", "list", "--tag", encoding)["memories"]] == ["重试两次"]


def test_each_unreadable_record_is_listed_by_its_place_and_the_rest_are_kept(data):
    records = [record(f"Fact {number}") for number in range(210)]
    bad = {2: 7, 5: record("\ud800"), 204: record("a", metadata=["n"]), 210: record("a" * 9_000_000)}
    for place, value in bad.items():
        records[place - 1] = value
    result = data("memory", "import", "-", stdin=json.dumps({"memories": records}))
    assert result["imported"] == 206
    assert [error.partition(":")[0] for error in result["errors"]] == [f"Record {place}" for place in bad]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["", '{"memories": [', '{"memories": [NaN]}', '{"memories": 1}', "[" * 100_000], ids=len
)
def test_a_file_that_is_no_export_is_refused(run, text):
    result = run("memory", "import", "-", stdin=text)
    assert (result.exit_code, "Nothing was imported" in result.stderr) == (1, True)
