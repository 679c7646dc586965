"""A commit from another home reads and reverts as a local one does, though both changed one object."""

import pytest

from memorytalk.base.actor import SYSTEM
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.history import diff_of_commit
from tests.support.instance import Instance


def test_it_shows_and_reverts_only_its_own_lines(ann, bob):
    ours = ann.edit("card", "shop/retries", "Ann\n\nTwo\n\nThree").rev
    theirs = bob.edit("card", "shop/retries", "One\n\nTwo\n\nBob").rev
    bob.sync()
    ann.sync()
    assert "-Ann" not in diff_of_commit(ann.bench.metas, theirs).patch
    ann.revert(ours)
    ann.revert(theirs)
    assert ann.read("card", "shop/retries").body == "One\n\nTwo\n\nThree"


def test_the_revision_that_is_read_serves_as_a_base(ann, bob):
    stale = ann.edit("issue", "shop/how", "From Ann").rev
    bob.act("argue", "shop/how", position="p1", text="From Bob")
    bob.sync()
    ann.sync()
    with ann.refused(Conflict):
        ann.edit("issue", "shop/how", "Again", base_rev=stale)
    ann.edit("issue", "shop/how", "Again", base_rev=ann.read("issue", "shop/how").rev)


def test_a_decision_names_its_own_position_at_every_revision(ann, bob):
    ann.act("position", "shop/how", claim="Always")
    bob.act("position", "shop/how", claim="Never")
    decided = bob.act("decide", "shop/how", position="p2").rev
    bob.sync()
    ann.sync()
    then = ann.read("issue", "shop/how", decided)
    chosen = then.fields["decision"]["position"]
    assert [one.claim for one in then.positions if one.id == chosen] == ["Never"]
    assert f"Decision: shop/how#{chosen}" in ann.log("issue", "shop/how")[0].body


@pytest.mark.slow
def test_a_decision_is_told_once_though_its_position_was_renumbered(team, ann):
    bob = team.join("bob", Instance.workbench)
    bob.sync()
    ann.act("position", "shop/how", claim="Always")
    bob.act("position", "shop/how", claim="Never")
    bob.act("decide", "shop/how", position="p2", card="shop/rule")
    team.settle()
    assert bob.claims("shop/how")["p3"] == "Never"
    assert [decision.claim for decision in bob.bench.stories.why("shop/rule", by=SYSTEM).decisions] == ["Never"]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["ann", "bob"])
def test_what_names_a_position_is_reverted_though_the_position_was_renumbered(team, ann, bob, where):
    ann.act("position", "shop/how", claim="Always")
    revs = [
        bob.act("position", "shop/how", claim="Never").rev,
        bob.act("rank", "shop/how", position="p2", rank=1).rev,
        bob.write("issue", "other", links=[{"type": "related", "target": "shop/how#p2"}]).rev,
        bob.act("decide", "shop/how", position="p2", card="shop/rule").rev,
    ]
    team.settle()
    home = {"ann": ann, "bob": bob}[where]
    assert home.claims("shop/how")["p3"] == "Never"

    home.revert(revs.pop())
    assert "decision" not in home.read("issue", "shop/how").fields
    assert "shop/rule.card/readme.md" not in home.files()
    for rev in reversed(revs):
        home.revert(rev)
    assert home.claims("shop/how") == {"p1": "Twice", "p2": "Always"}
    team.settle()
    team.assert_sound()


def test_a_link_names_its_own_position_at_every_revision(ann, bob):
    ann.act("position", "shop/how", claim="Always")
    bob.act("position", "shop/how", claim="Never")
    targets = ["shop/how#p2", "shop/how#p1", "gone#p2"]
    linked = bob.write("issue", "other", links=[{"type": "related", "target": target} for target in targets]).rev
    bob.sync()
    ann.sync()
    assert [link["target"] for link in ann.read("issue", "other", linked).fields["links"]] == [
        "shop/how#p3",
        *targets[1:],
    ]
