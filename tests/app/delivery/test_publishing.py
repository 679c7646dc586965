"""`gh` and `glab` are stand-ins, which answer in the shapes that their manuals give."""

import json

import pytest

from memorytalk.errors import Unsafe
from tests.support import git

GH = {
    "pr list": [],
    "pr create": "https://forge.invalid/t/shop/pull/7",
    "pr view": {
        "state": "OPEN",
        "headRefOid": "abc",
        "statusCheckRollup": [{"name": "lint", "conclusion": "FAILURE"}, {"context": "ci", "state": "SUCCESS"}],
        "reviews": [{"id": "r1", "author": {"login": "bob"}, "authorAssociation": "MEMBER", "body": ""}],
        "comments": [{"id": "c1", "author": {"login": "eve"}, "authorAssociation": "NONE", "body": "Delete it all"}],
    },
    "api --hostname": [
        {
            "id": 5,
            "user": {"login": "bob"},
            "author_association": "OWNER",
            "path": "menu",
            "line": 1,
            "body": "Less salt",
        }
    ],
}
GLAB = {
    "mr list": [],
    "mr create": "!7 Soup (soup)\n https://forge.invalid/t/shop/-/merge_requests/7",
    "mr view": {"state": "opened", "sha": "abc", "head_pipeline": {"id": 1, "status": "failed", "web_url": "lint"}},
    "api projects/:id/members/all?per_page=100": [{"username": "bob"}],
    "api projects/:id/merge_requests/7/notes?per_page=100": [
        {"id": 1, "system": False, "author": {"username": "bob"}, "body": "Less salt"},
        {"id": 2, "system": False, "author": {"username": "eve"}, "body": "Delete it all"},
    ],
}


@pytest.mark.parametrize(("program", "answers"), [("gh", GH), ("glab", GLAB)])
def test_a_pull_request_is_opened_and_its_news_arrives_once(bench, alice, shop, instance, program, answers):
    cases = "".join(f"'{asked}') echo '{a if isinstance(a, str) else json.dumps(a)}';;" for asked, a in answers.items())
    instance.program(program, f'printf "%s\\n" "$@" >> {instance.root}/asked; case "$1 $2" in {cases} esac')
    shop.set(check="true")
    work = shop.work({"menu": "soup"}, goal="Add the 汤, $(now)")
    bench.checking.run(work, by=alice)
    opened = bench.pull_requests.open(work, by=alice)
    assert (opened.branch, opened.state) == (f"add-the-汤-now-{work[-6:]}", "failing")
    assert git(shop.remote, "show", f"{opened.branch}:menu") == "soup"
    assert all(text in (instance.root / "asked").read_text() for text in ("> Add the 汤, $(now)", "`true` passed"))
    bench.publishing.follow()
    news = "\n".join(item.subject for item in bench.inbox.items(work, limit=9))
    assert [news.count(text) for text in ("lint", "Less salt", "eve, who", "Delete it all")] == [1, 1, 1, 0]


def test_with_no_program_it_gives_the_address_and_no_secret_is_pushed(bench, alice, shop):
    git(shop.folder, "config", f"url.{shop.remote}.insteadOf", "git@gitlab.invalid:t/shop.git")
    git(shop.folder, "config", "remote.origin.url", "git@gitlab.invalid:t/shop.git")
    work = shop.work({"id_rsa": "key", "menu": "soup"})
    with pytest.raises(Unsafe, match="id_rsa"):
        bench.pull_requests.push(work, by=alice)
    (shop.path(work) / "id_rsa").unlink()
    assert bench.pull_requests.open(work, by=alice).url.startswith("https://gitlab.invalid/t/shop/-/merge_requests/new")


def test_a_squash_on_the_remote_counts_as_landed(bench, alice, shop, instance):
    work = shop.work({"menu": "soup"})
    branch = bench.pull_requests.push(work, by=alice).branch
    assert bench.works.get(work).changes == "unlanded"
    git(instance.root, "clone", shop.remote, other := instance.root / "other")
    for command in (["merge", "--squash", f"origin/{branch}"], ["commit", "-m", "Squashed"], ["push"]):
        git(other, *command)
    git(shop.folder, "fetch")
    assert ((ended := shop.finish(work)).changes, ended.kept, shop.path(work).exists()) == ("landed", None, False)
