"""What a repository's history and its links say of a source, on real git."""

import pytest

from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.sources.repository import Clone
from memorytalk.knowledge.sources.graph import RecordGraph
from tests.support import git

REASON = "Bake at 230, because the crust stayed pale"


@pytest.fixture
def shop(make_project):
    (shop := make_project("shop")).commit({"oven.py": "200"}, "Start, because we must")
    return shop


def head(shop):
    return f"commit {git(shop.folder, 'rev-parse', 'HEAD')[:12]}"


def read(shop, name):
    return shop.bench.sources.read(f"shop:{name}", by=shop.by)


def ask(shop, question):
    return shop.bench.sources._index.read(lambda db: question(RecordGraph(db)))


def record(status, decision="Every shop bakes with gas."):
    return f"# Ovens\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


@pytest.mark.parametrize("options", [[], ["--reference"]])
def test_each_revert_turns_the_standing_over(shop, options):
    shop.commit({"oven.py": "230"}, REASON)
    commits = [head(shop)]
    for expected in (
        ["dropped", "dropped"],
        ["documented", "superseded", "documented"],
        ["dropped", "dropped", "dropped", "dropped"],
    ):
        git(shop.folder, "revert", "--no-edit", *options, "HEAD")
        commits.append(head(shop))
        shop.learn()
        assert [read(shop, each).standing for each in commits] == expected


def test_a_squash_stands_although_one_of_its_steps_was_a_revert(shop):
    shop.commit({"oven.py": "230"}, REASON)
    undone, sha = head(shop), git(shop.folder, "rev-parse", "HEAD")
    steps = [f'* Revert "Step"\n\nThis reverts commit {each}.' for each in ("ab" * 20, sha)]
    shop.commit({"oven.py": "200", "cards.py": "10"}, "\n\n".join(["Add loyalty stamps (#31)", *steps]))
    assert [read(shop, each).standing for each in (undone, head(shop))] == ["dropped", "documented"]


def test_a_bots_commit_and_a_version_bump_give_no_reason(shop):
    for author, subject in [
        ("dependabot[bot]", "Update the queue"),
        ("Renovate Bot", "Update the queue"),
        ("Ana", "Bump queue from 4.1 to 4.2"),
        ("Ana", "chore(deps): update queue"),
        ("Ana Talbot", "Cap retries"),
        ("claude[bot]", "Cap timeouts"),
    ]:
        author = f"--author={author} <a@example.invalid>"
        git(shop.folder, "commit", "--allow-empty", author, "-m", subject, "-m", "Because orders came twice.")
    sources = [each for step in Clone("shop", DefaultBranch(shop.folder)).steps(None, []) for each in step.sources]
    assert [each.title for each in sources if each.weight][1:] == ["Cap retries", "Cap timeouts"]


@pytest.mark.parametrize(
    "records",
    [
        {"adr/0001-a.md": record("Superseded by [2. B](0002-b.md)"), "adr/0002-b.md": record("Accepted")},
        {"adr/0001-a.md": record("Accepted"), "adr/0002-b.md": record("Accepted. Supersedes ADR-1")},
        {"adr/archive/0001-a.md": record("Superseded by ADR-2"), "adr/0002-b.md": record("Accepted")},
        {"peps/pep-0001.md": record("Superseded by 2"), "peps/pep-0002.md": record("Final")},
        {"keps/1-a/README.md": record("Replaced by KEP-2"), "keps/2-b/README.md": record("Final")},
        {"决策/001-甲.md": record("已被 ADR-002 取代"), "决策/002-乙.md": record("已采纳")},
        {
            "adr/0001-a.md": record("Accepted"),
            "adr/0002-b.md": record("Superseded by ADR-3\n\nSupersedes ADR-1"),
            "adr/0003-c.md": record("Accepted"),
        },
    ],
    ids=lambda records: " ".join(records),
)
def test_a_replaced_record_leads_to_the_one_that_holds_now(shop, records):
    shop.commit({"till/adr/0001-z.md": record("Accepted"), "till/adr/0002-y.md": record("Accepted")} | records)
    old, *_, new = records
    standings = [read(shop, each).standing for each in (old, new, "till/adr/0001-z.md")]
    assert standings == ["superseded", "documented", "documented"]
    assert ask(shop, lambda graph: graph.successor(graph.named("shop", old))["name"]) == new


def test_records_are_linked_to_code_in_both_directions(shop):
    def cited_in(file):
        return ask(shop, lambda graph: [graph.row(each)["name"] for each in graph.cited_in("shop", file)])

    def voted_for(commit):
        return ask(
            shop, lambda graph: [graph.row(each)["name"] for each in graph.votes([(graph.named("shop", commit), 1)])]
        )

    gas, wood = "adr/0001-gas.md", "adr/0002-wood.md"
    shop.commit({gas: record("Accepted", "[It](../src/heat.py) sets the heat."), "a.py": "# ADR-1", "b.py": "1"})
    assert (cited_in("a.py"), cited_in("b.py"), voted_for(head(shop))) == ([gas], [], [gas])
    assert ask(shop, lambda graph: [each["name"] for each in graph.linking("shop", "file", ["src/heat.py"])]) == [gas]
    shop.commit({wood: record("Accepted"), "a.py": "1", "b.py": f"// 见 {wood}"})
    assert (cited_in("a.py"), cited_in("b.py")) == ([], [wood])
    shop.commit({"b.py": None}, "Stack the logs (ADR-0002)")
    assert (cited_in("b.py"), voted_for(head(shop))) == ([], [wood])


@pytest.mark.parametrize("default", ["trunk", "develop", "stable"])
def test_a_feature_branch_is_not_taken_for_the_default_one(shop, default):
    git(shop.folder, "branch", "-m", default)
    shop.commit({"a.md": "Settled."})
    git(shop.folder, "checkout", "-b", "a-feature")
    shop.commit({"a.md": "Tried."})
    assert read(shop, "a.md").text == "Settled."


@pytest.mark.parametrize("is_pushed", [True, False])
def test_sources_follow_master_when_it_becomes_main(bench, alice, team, is_pushed):
    git(folder := team.clone("shop"), "checkout", "-b", "master")
    team.commit(folder, {"adr.md": "On upload."})
    git(folder, "remote", "set-head", "origin", "master")
    bench.sources.learn(folder, by=alice)
    git(folder, "branch", "-m", "main")
    git(folder, "push", "origin", "main")
    team.commit(folder, {"adr.md": "In a queue."}, push=is_pushed)
    bench.sources.learn(folder, by=alice)
    assert team.text() == "In a queue."


def test_the_users_git_settings_change_nothing_that_is_read(shop):
    def steps():
        return list(Clone("shop", DefaultBranch(shop.folder)).steps(None, []))

    (message := shop.folder.parent / "message").write_bytes("改用燃气，因为柴火不稳".encode("gbk"))
    shop.commit({"adr/0001-燃气.md": record("Accepted"), "烤箱.py": "# ADR-1"})
    git(shop.folder, "-c", "i18n.commitEncoding=GBK", "commit", "--amend", "-F", message, "--quiet")
    plain = steps()
    commits = [(each.title, each.files) for step in plain for each in step.sources if each.kind == "commit"]
    assert commits == [
        ("Start, because we must", ["oven.py"]),
        ("改用燃气，因为柴火不稳", ["adr/0001-燃气.md", "烤箱.py"]),
    ]
    settings = """i18n.commitEncoding=GBK i18n.logOutputEncoding=GBK log.showRoot=false color.ui=always
        core.quotePath=true grep.lineNumber=true grep.patternType=perl format.pretty=oneline log.decorate=full"""
    for setting in settings.split():
        git(shop.folder, "config", *setting.split("="))
    assert steps() == plain


@pytest.mark.parametrize("seconds", ["-86400", "99999999999999999999", "soon"])
def test_a_commit_with_an_impossible_date_is_learned_without_one(shop, seconds):
    tree, parent = git(shop.folder, "rev-parse", "HEAD^{tree}", "HEAD").split()
    who = f"Ana <a@example.invalid> {seconds} +0000"
    (raw := shop.folder.parent / "raw").write_text(
        f"tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\n{REASON}\n"
    )
    git(shop.folder, "reset", git(shop.folder, "hash-object", "-t", "commit", "-w", "--literally", raw))
    assert (shop.learn().skipped, read(shop, head(shop)).title, read(shop, head(shop)).date) == ([], REASON, "")


def test_one_projects_fault_is_shown_and_stops_no_other(bench, alice, make_project, monkeypatch):
    projects = [make_project(name) for name in ("bank", "shop")]
    for each in projects:
        each.commit({"a.md": each.folder.name})
        git(each.folder, "commit", "--allow-empty", "-m", REASON)
    steps = Clone.steps
    with monkeypatch.context() as patch:
        patch.setattr(Clone, "steps", lambda clone, *rest: 1 / 0 if clone._project == "bank" else steps(clone, *rest))
        bench.learner.follow_repositories()
    bank, shop = (bench.sources.state(name, by=alice) for name in ("bank", "shop"))
    assert "ZeroDivisionError" in bank.skipped[0] and (bank.commits, shop.commits, shop.skipped) == (0, 1, [])
    assert ((bank := projects[0].learn()).commits, bank.skipped) == (1, [])


def test_a_commit_is_read_by_its_short_or_its_whole_hash(bench, alice, shop):
    shop.commit({"queue.py": ""}, "Use a queue\n\nUploads time out when the work is done in the request.")
    sha = git(shop.folder, "rev-parse", "HEAD").strip()
    for name in (sha[:7], sha):
        assert "Uploads time out" in bench.sources.read(f"shop:commit {name}", by=alice).text


def test_a_partial_clone_keeps_the_citations_of_the_files_that_it_has(make_project, tmp_path):
    files = {"docs/adr/0001-queue.md": "# Queue\n\n## Decision\n\nUse a queue.\n", "big.bin": "x" * 50_000}
    files |= {f"src/{number}.py": "" for number in range(110)} | {"src/upload.py": "# See ADR-0001.\n"}
    (whole := make_project("whole")).commit(files)
    git(whole.folder, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--no-checkout", "--filter=blob:limit=10k", whole.folder.as_uri(), "partial")
    steps = Clone("partial", DefaultBranch(tmp_path / "partial")).steps(None, [])
    assert [each.name for step in steps for each in step.sources if each.kind == "code"] == ["src/upload.py"]
