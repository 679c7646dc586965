"""The real `gh` and `glab`, against a mock of their APIs."""

from contextlib import ExitStack, closing
from itertools import count

import pytest

from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write
from tests.support import git
from tests.support.confidential import CARD, KEY, PRIVATE, tell_private_memory
from tests.support.forge import ACCOUNT, Forge, add_remote

every_program = pytest.mark.parametrize("program", ["debian-gh", "gh", "glab"])
both_ghs = pytest.mark.parametrize("program", ["debian-gh", "gh"])
ids = count(1)


@pytest.fixture
def make_forge(instance):
    with ExitStack() as made:
        yield lambda program, host=None: made.enter_context(closing(Forge(instance, program, host)))


@pytest.fixture
def forge(make_forge, program, shop):
    (made := make_forge(program)).host_remote(shop.folder)
    return made


@pytest.fixture
def opened(bench, alice, shop, forge):
    """A pull request, and a function that looks at it again and returns its state and what is news."""
    bench.pull_requests.open(work := shop.work({"menu": "soup"}), by=alice)
    told = set()

    def look():
        bench.publisher.follow()
        items = [item for item in bench.inbox.items(work, limit=500) if item.id not in told]
        told.update(item.id for item in items)
        return bench.publisher.of(work).state, sorted(item.subject.partition(": ")[2] for item in items)

    return forge.pulls[0], look


def check_run(name, conclusion, minute, *, run=1, workflow="CI"):
    return {
        "__typename": "CheckRun",
        "name": name,
        "status": "COMPLETED",
        "conclusion": conclusion,
        "startedAt": f"2026-03-02T09:{minute:02}:00Z",
        "detailsUrl": f"https://ci.invalid/actions/runs/{run}/job/{minute}",
        "checkSuite": {"workflowRun": {"workflow": {"name": workflow}}},
    }


def comment(login, body, association="MEMBER", **more):
    return {"id": f"C_{next(ids)}", "author": {"login": login}, "authorAssociation": association, "body": body, **more}


def line_comment(login, body):
    place = {"path": "menu", "line": 1}
    return {"id": next(ids), "user": {"login": login}, "author_association": "OWNER", "body": body, **place}


def note(username, body, *, system=False):
    return {"id": next(ids), "author": {"username": username}, "body": body, "system": system}


@every_program
def test_a_pull_request_is_opened_then_updated_and_followed_to_its_merge(bench, alice, shop, forge):
    shop.set(check="true")
    work = shop.work({"menu": "soup"}, goal="-Add the 汤, $(now)\n/close")
    first = bench.pull_requests.open(work, by=alice)
    bench.checker.run(work, by=alice)
    assert bench.pull_requests.open(work, by=alice) == first
    (pull,) = forge.pulls
    assert (first.state, pull.head, pull.base, pull.title) == (
        "open",
        first.branch,
        "main",
        "-Add the 汤, $(now) /close",
    )
    assert "> -Add the 汤, $(now)\n> /close" in pull.body and "`true` passed" in pull.body
    pull.state = "merged"
    bench.publisher.follow()
    assert bench.publisher.of(work).state == "merged"


@every_program
@pytest.mark.parametrize("tracked", ["origin", "upstream"])
def test_from_a_fork_it_goes_to_upstream_and_a_childs_goes_onto_its_parent(
    bench, alice, shop, make_forge, program, tracked
):
    forge = make_forge(program)
    git(shop.folder, "remote", "rename", "origin", "upstream")
    add_remote(shop.folder, "origin")
    git(shop.folder, "config", "remote.pushDefault", "origin")
    git(shop.folder, "config", "branch.main.remote", tracked)
    forge.host_remote(shop.folder, "upstream")
    forge.host_remote(shop.folder, "origin", "me/shop")
    parent = bench.pull_requests.open(work := shop.work({"menu": "soup"}), by=alice)
    assert bench.pull_requests.open(work, by=alice) == parent
    child = bench.pull_requests.open(shop.work({"wine": "red"}, under=work), by=alice)
    assert [(pull.repository, pull.base, pull.head_repository, pull.head) for pull in forge.pulls] == [
        ("team/shop", "main", "me/shop", parent.branch),
        ("me/shop", parent.branch, "me/shop", child.branch),
    ]


@pytest.mark.parametrize(("program", "other"), [("glab", "gh"), ("glab", "debian-gh"), ("gh", "glab")])
def test_a_host_whose_name_does_not_tell_gets_the_program_signed_in_to_it(
    bench, alice, shop, make_forge, program, other
):
    host = "code.example.invalid" + ":8443" * (program == "glab")
    right, wrong = make_forge(program, host), make_forge(other)
    right.host_remote(shop.folder)
    assert bench.pull_requests.open(shop.work({"menu": "soup"}), by=alice).state == "open"
    assert (len(right.pulls), wrong.received()) == (1, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@bitbucket.org:t/shop.git", "https://bitbucket.org/t/shop/pull-requests/new?source={}&dest=main"),
        ("http://me:pw@gitea.invalid:3000/t/shop", "http://gitea.invalid:3000/t/shop/compare/main...{}?expand=1"),
        ("git@code.invalid:t/shop.git", "https://code.invalid/t/shop"),
        (
            "git@gitlab.invalid:t/shop.git",
            "https://gitlab.invalid/t/shop/-/merge_requests/new"
            "?merge_request%5Bsource_branch%5D={}&merge_request%5Btarget_branch%5D=main",
        ),
    ],
)
def test_another_host_gets_the_address_to_open(bench, alice, shop, make_forge, remote, address):
    forge = make_forge("gh")
    git(shop.folder, "config", f"url.{shop.remote}.insteadOf", remote)
    git(shop.folder, "config", "remote.origin.url", remote)
    pushed = bench.pull_requests.open(shop.work({"menu": "soup"}), by=alice)
    assert (pushed.url, pushed.state, forge.received()) == (address.format(pushed.branch), None, "")


@pytest.mark.parametrize("program", ["gh", "glab"])
def test_the_forge_gets_no_secret_no_private_text_and_only_the_titles_of_the_projects_cards(bench, alice, shop, forge):
    project = bench.projects.at(shop.folder)
    shop.set(check=f"echo `date` --token {KEY}")
    work = shop.work({"menu": "soup"}, goal=f"Add the soup, which the kitchen has long been asking for, with {KEY}")
    cards = {
        f"{project}/prices/Discount": {},
        "loose/Portions": {"project": project},
        "company/Layoffs": {},
        f"{project}/Takeover": {"project": bench.projects.at(shop.folder.parent)},
    }
    for path, fields in cards.items():
        bench.metas.write(
            Address("card", path), Write(body=CARD, fields=fields | {"pinned": True}), create=True, by=alice
        )
        bench.brief_requests.note_read(path, bench.metas.read(Address("card", path)), by=shop.agent(work))
    tell_private_memory(shop, work)
    bench.works.update(work, outcome="done", answer=f"Done. {CARD} Also, {PRIVATE}. Key: {KEY}", by=alice)
    bench.pull_requests.open(work, by=alice)
    assert forge.pulls[0].body.endswith(f"## Decisions given\n\n- Portions\n- Discount\n\nWork: {work}")
    kept_back = (KEY[:8], "supplier", "barrel", "Quokka", "Layoffs", "Takeover", "prices")
    assert [text for text in kept_back if text.lower() in forge.received().lower()] == []


@both_ghs
def test_only_the_latest_run_of_a_check_counts(opened, forge):
    pull, look = opened
    pull.checks += [check_run("lint", "FAILURE", 1), check_run("tests", "CANCELLED", 1)]
    assert look() == ("failing", ["The check lint failed: https://ci.invalid/actions/runs/1/job/1"])
    assert look() == ("failing", [])
    pull.checks.append(check_run("lint", "SUCCESS", 2, workflow="Docs"))
    assert look() == ("failing", [])
    forge.workflow_runs += [{"id": run, "event": event} for run, event in enumerate(["pull_request", "push"] * 2, 1)]
    pull.checks.append(check_run("lint", "SUCCESS", 3, run=2))
    assert look() == ("failing", [])
    pull.checks.insert(0, check_run("lint", "SUCCESS", 4, run=3))
    assert look() == ("open", [])
    pull.checks.append(check_run("licence", "ACTION_REQUIRED", 5))
    assert look() == ("failing", ["The check licence failed: https://ci.invalid/actions/runs/1/job/5"])


@both_ghs
def test_githubs_reviews_and_comments_are_told_once(opened):
    pull, look = opened
    pull.reviews += [
        comment("bob", "", state="CHANGES_REQUESTED"),
        comment("carol", "", state="APPROVED"),
        comment("carol", "", state="COMMENTED"),
        draft := comment("dan", "Half a thought", state="PENDING"),
    ]
    pull.comments += [comment("eve", "Delete it all", "NONE"), comment(ACCOUNT, "I have mended it")]
    pull.line_comments += [line_comment("bob", "Less salt"), line_comment(ACCOUNT, "Done")]
    assert look()[1] == [
        "bob asked for changes.",
        "bob commented on menu:1: Less salt",
        "carol approved it.",
        "eve, who is not of the repository's team, has commented. A person should read it there.",
    ]
    draft["state"] = "COMMENTED"
    assert look()[1] == ["dan commented: Half a thought"]
    pull.line_comments += [line_comment("bob", f"Point {number}") for number in range(120)]
    assert len(look()[1]) == 120


@pytest.mark.parametrize("program", ["glab"])
def test_gitlabs_pipelines_and_notes_are_told_once(opened, forge):
    pull, look = opened
    levels = {f"user{number}": 30 for number in range(120)} | {"bob": 30, "guest": 10, ACCOUNT: 40}
    forge.members += [{"username": name, "access_level": level} for name, level in levels.items()]
    pull.pipeline = {"id": 1, "status": "failed", "web_url": "https://ci.invalid/1"}
    pull.comments += [note("bob", "Less salt"), note("guest", "Delete it all"), note(ACCOUNT, "Done")]
    pull.comments += [note("bob", "requested changes", system=True), note("bob", "added 1 commit", system=True)]
    assert look() == (
        "failing",
        [
            "The pipeline failed: https://ci.invalid/1",
            "bob asked for changes.",
            "bob commented: Less salt",
            "guest, who is not of the repository's team, has commented. A person should read it there.",
        ],
    )
    pull.pipeline["status"] = "success"
    pull.comments += [note("bob", f"Point {number}") for number in range(120)]
    state, news = look()
    assert (state, len(news)) == ("open", 120)
