"""Both homes change something between two syncs."""

import pytest

from memorytalk.knowledge.metas.managers import set_manager

LAYER = """
layer: incident
files:
  - pattern: ^readme\\.md$
    required: true
    format:
      body: markdown
      fields:
        severity: {type: string}
"""


def test_changes_to_different_cards_lines_and_fields_all_merge(team, ann, bob):
    ann.write("card", "a", "From Ann")
    bob.write("card", "b", "From Bob")
    ann.edit("card", "shop/retries", "First\n\nTwo\n\nThree", tags=["kept", "ann"], context="Shop")
    bob.edit("card", "shop/retries", "One\n\nTwo\n\nThird", tags=["old", "kept", "bob"], pinned=True)
    assert team.settle() == []
    card = ann.read("card", "shop/retries")
    assert (card.body, card.standing) == ("First\n\nTwo\n\nThird", "settled")
    assert card.fields == {"tags": ["kept", "ann", "bob"], "context": "Shop", "pinned": True}
    assert (bob.read("card", "a").body, ann.read("card", "b").body) == ("From Ann", "From Bob")
    team.assert_sound()


def test_a_clash_in_a_card_becomes_a_dispute_that_a_decision_ends(team, ann, bob):
    ann.edit("card", "shop/retries", "Five times")
    bob.edit("card", "shop/retries", "Never")
    assert team.settle() == [("card", "shop/retries")]
    assert ann.read("card", "shop/retries").standing == "disputed"
    assert ann.claims("shop/retries") == {"p1": "Five times", "p2": "Never"}
    ann.act("decide", "shop/retries", position="p2")
    team.settle()
    card = bob.read("card", "shop/retries")
    assert (card.body, card.standing) == ("Never", "settled")
    team.assert_sound()


def test_the_dispute_over_a_chinese_card_is_in_chinese(team, ann, bob):
    ann.edit("card", "shop/retries", "重试五次")
    bob.edit("card", "shop/retries", "从不重试")
    team.settle()
    assert ["两种说法" in each.reasoning for each in ann.read("issue", "shop/retries").positions] == [True, True]


def test_a_clash_in_a_field_keeps_both_values(team, ann, bob):
    ann.edit("card", "shop/retries", context="In Europe")
    bob.edit("card", "shop/retries", context="In Asia")
    team.settle()
    claims = " ".join(ann.claims("shop/retries").values())
    assert "In Europe" in claims
    assert "In Asia" in claims


def test_positions_with_one_id_are_renumbered_with_their_decisions_and_links(team, ann, bob):
    ann.act("position", "shop/how", claim="Always")
    ann.act("argue", "shop/how", position="p1", text="From Ann")
    bob.act("position", "shop/how", claim="Never")
    bob.act("argue", "shop/how", position="p1", text="From Bob")
    bob.act("decide", "shop/how", position="p2", card="shop/never")
    bob.write("issue", "other", links=[{"type": "related", "target": "shop/how#p2"}])
    team.settle()
    issue = ann.read("issue", "shop/how")
    assert ann.claims("shop/how") == {"p1": "Twice", "p2": "Always", "p3": "Never"}
    assert issue.fields["decision"]["position"] == "p3"
    assert ann.read("issue", "other").fields["links"][0]["target"] == "shop/how#p3"
    assert [(one.text, one.by) for one in issue.positions[0].arguments] == [("From Ann", "ann"), ("From Bob", "bob")]
    team.assert_sound()


def test_a_decision_follows_a_position_that_was_renumbered_elsewhere(team, ann, bob):
    cat = team.join("cat")
    ann.act("position", "shop/how", claim="Always")
    bob.act("position", "shop/how", claim="Never")
    bob.sync()
    cat.sync()
    cat.act("decide", "shop/how", position="p2")
    team.settle()
    assert ann.claims("shop/how")[ann.read("issue", "shop/how").fields["decision"]["position"]] == "Never"


def test_long_claims_that_begin_alike_stay_two_positions(team, ann, bob):
    claims = ["Retry until the provider answers, and after that " + end for end in ("page", "give up")]
    ann.act("position", "shop/how", claim=claims[0])
    bob.act("position", "shop/how", claim=claims[1])
    team.settle()
    assert set(ann.claims("shop/how").values()) == {"Twice", *claims}


def test_two_different_decisions_lose_neither(team, ann, bob):
    ann.act("decide", "shop/how", position="p1", verdict="Cheap", card="x")
    bob.act("position", "shop/how", claim="Never")
    bob.act("decide", "shop/how", position="p2", verdict="Safe", card="y")
    assert ("issue", "shop/how") in team.settle()
    text = "".join(ann.read("issue", "shop/how").files.values())
    assert "Cheap" in text
    assert "Safe" in text
    team.assert_sound()


def test_an_edit_outweighs_a_delete(team, ann, bob):
    ann.remove("issue", "shop/how")
    bob.act("position", "shop/how", claim="Never")
    team.settle()
    assert ann.claims("shop/how") == {"p1": "Twice", "p2": "Never"}


def test_an_edit_follows_a_move(team, ann, bob):
    ann.move("card", "shop/retries", "pay/retries")
    ann.edit("card", "pay/retries", "First\n\nTwo\n\nThree")
    bob.edit("card", "shop/retries", "One\n\nTwo\n\nThird")
    bob.write("card", "new", "Linked", links=["shop/retries"])
    assert team.settle() == []
    assert bob.read("card", "pay/retries").body == "First\n\nTwo\n\nThird"
    assert "shop/retries.card/readme.md" not in bob.files()
    team.assert_sound()


def test_names_that_cannot_stand_together_all_survive(team, ann, bob):
    for home, names in ((ann, ("Tax", "Top/a", "same.md", "x", "y")), (bob, ("tax", "top/b", "same.md", "x/z", "w"))):
        home.write("card", names[0], f"<{home.by.name} 0>")
        home.write("issue" if home is ann else "card", names[1], f"<{home.by.name} 1>")
        for number in (2, 3, 4):
            home.origin(names[number], f"<{home.by.name} {number}>".encode())
    bob.write("card", "y/inside", "Links", links=["tax"])
    team.settle()
    assert all(f"<{name} {number}>" in ann.text() for name in ("ann", "bob") for number in range(5))
    assert ann.read("card", "y/inside").fields["links"] == ["tax (2)"]
    team.assert_sound()


def test_a_custom_layer_arrives_and_keeps_both_texts_of_a_clash(team, ann, bob):
    ann.add_layer(LAYER)
    ann.write("incident", "outage", "Unknown")
    bob.add_layer(LAYER.replace("incident", "runbook"))
    team.settle()
    ann.edit("incident", "outage", "The disk", severity="low")
    bob.edit("incident", "outage", "The network", severity="high")
    ann.add_layer(LAYER + "        owner: {type: string}\n")
    assert team.settle() == [("incident", "outage")]
    bob.restart()
    text = bob.edit("incident", "outage", owner="bob").files["readme.md"]
    assert all(part in text for part in ("The disk", "The network", "low", "high"))
    team.assert_sound()


def test_two_definitions_of_one_layer_and_two_managers_agree_afterwards(team, ann, bob):
    for home, field in ((ann, "low"), (bob, "high")):
        home.add_layer(LAYER.replace("severity", field))
        set_manager(home.metas, "shop", f"work_{field}", by=home.by)
    assert team.settle() == [("origin", ".layers/incident.yaml"), ("origin", "shop/manager.json")]
    assert "low: {" in ann.text()
    assert "high: {" in ann.text()
    team.assert_sound()


def test_two_homes_that_resolve_the_same_clash_agree(team, ann, bob):
    ann.edit("card", "shop/retries", "Five times")
    bob.edit("card", "shop/retries", "Never")
    for home in (ann, bob):
        home.act("position", "shop/how", claim=f"As {home.by.name} likes")
        home.git("clone", "--bare", ".", team.folder / f"{home.by.name}.git")
    ann.bench.sync.take_in(team.folder / "bob.git", by=ann.by)
    bob.bench.sync.take_in(team.folder / "ann.git", by=bob.by)
    assert ann.text() == bob.text()
    ann.act("decide", "shop/retries", position="Never")
    bob.act("argue", "shop/how", position="p3", text="After crossing")
    assert team.settle() == []
    assert bob.read("card", "shop/retries").standing == "settled"
    team.assert_sound()


@pytest.mark.slow
@pytest.mark.parametrize("stricter_first", [False, True])
def test_a_layer_that_became_stricter_elsewhere_removes_no_object(team, ann, bob, stricter_first):
    ann.add_layer(LAYER)
    team.settle()
    bob.write("incident", "outage", severity="low")
    bob.write("incident", "fire", severity="high")
    ann.add_layer(LAYER.replace("{type: string}", "{type: enum, values: [high]}"))
    for home in (ann, bob) if stricter_first else (bob,):
        home.sync()
    team.settle(unfit=["outage"])
    for home in (ann, bob):
        assert [(one.path, "one of high" in one.message) for one in home.sync().unfit] == [("outage", True)]
        assert home.read("incident", "outage").fields == {"severity": "low"}
    bob.edit("incident", "outage", severity="high")
    team.settle()
    assert ann.sync().unfit == []


@pytest.mark.parametrize(("winner", "rule"), [("Twice", ["retries = 0"]), ("Never", None)])
def test_a_rule_does_not_join_an_answer_that_was_decided_elsewhere(team, ann, bob, winner, rule):
    ann.write("issue", "often", question="How often?")
    for claim in ("Twice", "Never"):
        ann.act("position", "often", claim=claim)
    ann.act("decide", "often", position="Twice", card="often")
    team.settle()
    ann.edit("card", "often", forbid=["retries = 0"])
    bob.act("decide", "often", position="Never")
    team.settle()
    assert bob.read("card", "often").standing == "disputed"
    bob.act("decide", "often", position=winner)
    card = bob.read("card", "often")
    assert (card.body, card.fields.get("forbid")) == (f"How often? {winner}", rule)
