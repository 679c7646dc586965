"""A pull request's main journey without `gh` or `glab`, for plain `scripts/test`.

`test_pull_requests.py` and `test_issues.py` run the real programs.
"""

import json
import shlex

import pytest

from tests.support import git

ISSUE = {"title": "Add the soup"}
ON_GITHUB = "https://github.example.invalid/team/shop/pull/1"
ON_GITLAB = "https://gitlab.example.invalid/team/shop/-/merge_requests/1"
OPEN_ON_GITHUB = {"state": "OPEN", "headRefOid": "HEAD", "statusCheckRollup": [], "reviews": [], "comments": []}
# What each program prints, by a shell pattern for its arguments.
ANSWERS = {
    "gh": {
        "api repos/team/shop/issues/12": ISSUE,
        "pr list *": [],
        "pr create *": ON_GITHUB,
        f"pr view {ON_GITHUB} *": OPEN_ON_GITHUB,
        "api repos/team/shop/pulls/1/comments*": [],
    },
    "glab": {
        "api projects/team%2Fshop/issues/12": ISSUE,
        "api projects/team%2Fshop": {"id": 7},
        "api projects/7/merge_requests --method POST *": {"web_url": ON_GITLAB},
        "api projects/7/merge_requests*": [],
        "api projects/team%2Fshop/merge_requests/1": {"state": "opened", "sha": "HEAD"},
        "api projects/team%2Fshop/merge_requests/1/notes*": [],
    },
}


def stand_in(answers, log, remote):
    """Return a script that logs what it is sent and prints its answer, in which HEAD stands for the pushed commit."""
    cases = ""
    for pattern, answer in answers.items():
        arguments = "*".join(map(shlex.quote, pattern.split("*")))
        cases += f"{arguments}) echo {shlex.quote(answer if isinstance(answer, str) else json.dumps(answer))};;\n"
    head = f"$(git -C {remote} rev-list -1 --all --not main)"
    return f'echo "$*" | cat - input >> {log}\ncase "$*" in\n{cases}esac | sed "s/HEAD/{head}/"'


@pytest.mark.parametrize(("name", "url"), [("gh", ON_GITHUB), ("glab", ON_GITLAB)], ids=["gh", "glab"])
def test_an_issue_becomes_a_pull_request_which_is_followed_to_its_merge(bench, alice, instance, shop, name, url):
    repository, log = url.partition("/shop/")[0] + "/shop", instance.root / "sent"
    instance.program(name, script := stand_in(ANSWERS[name], log, shop.remote))
    git(shop.folder, "remote", "set-url", "origin", repository)
    git(shop.folder, "config", f"url.{shop.remote}.insteadOf", repository)

    work = bench.work_actions.create(issue=f"{repository}/{'-/' * (name == 'glab')}issues/12", by=alice).id
    bench.worklets.open(work, f"true://{shop.folder}", worktree=True, by=alice)
    (shop.path(work) / "menu").write_text("soup")
    opened = bench.pull_requests.open(work, by=alice)
    assert (opened.state, opened.url) == ("open", url)
    assert git(shop.remote, "show", f"{opened.branch}:menu") == "soup"
    assert "Add the soup" in log.read_text() and "Closes #12" in log.read_text()

    instance.program(name, script.replace('"OPEN"', '"MERGED"').replace('"opened"', '"merged"'))
    bench.publisher.follow()
    assert bench.publisher.of(work).state == "merged"
