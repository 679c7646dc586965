import pytest

from memorytalk.errors import BadPath, Conflict, Exists, Invalid, NotFound


def test_any_claim_comes_back_whole(desk):
    desk.write("issue", "why")
    claims = ["Use TCP/IP", "长" * 400, "长" * 401, "...", "two\nlines", ".git"]
    assert [desk.act("position", "why", claim=claim).position for claim in claims] == [f"p{n}" for n in range(1, 7)]
    assert [position.claim for position in desk.read("issue", "why").positions] == claims
    assert desk.found("TCP/IP") == desk.found("长长") == ["why"]


def test_an_issue_with_a_long_path_still_takes_positions(desk):
    path = desk.write("issue", "x" * 220).path
    assert desk.act("position", path, claim="A claim " * 6 + "ends").positions[0].claim.endswith("ends")


def test_a_claim_is_made_once(desk, issue):
    with desk.refused(Exists, "p1"):
        desk.act("position", issue, claim="twice")


def test_positions_without_ids_are_numbered_by_age_and_keep_their_numbers(desk):
    desk.put("issue", "why", files={"positions/Zebra.md": ""})
    desk.put("issue", "why", files={"positions/Ant.md": ""}, create=False)
    desk.act("argue", "why", position="p2", text="Small")
    left = desk.put("issue", "why", files={"positions/Zebra.md": None}, create=False).positions
    assert [(position.id, position.claim) for position in left] == [("p2", "Ant")]


def test_an_argument_keeps_its_stance_evidence_and_author(desk, issue):
    acted = desk.act("argue", issue, position="Never", text="Loses orders", stance="against", evidence=["log", " "])
    assert [vars(argument) for argument in acted.positions[1].arguments] == [
        {"stance": "against", "text": "Loses orders", "evidence": ["log"], "by": "alice"}
    ]
    with desk.refused(NotFound, "p9"):
        desk.act("argue", issue, position="p9", text="x")


def test_ranked_positions_come_first(desk, issue):
    ranked = desk.act("rank", issue, position="p2", rank="1", verdict="Simplest").positions
    assert [(p.id, p.rank, p.verdict) for p in ranked] == [("p2", 1, "Simplest"), ("p1", None, "")]


def test_a_link_is_added_once_and_may_dangle(desk, issue):
    for _ in range(2):
        linked = desk.act("link", issue, type="related", target="shop/timeouts")
    assert linked.fields["links"] == [{"type": "related", "target": "shop/timeouts"}]
    assert "shop/timeouts" in linked.warnings[0]
    assert desk.problems() == [("dangling", issue)]
    with desk.refused(Invalid, "itself"):
        desk.act("link", issue, type="related", target=issue)


def test_deciding_commits_the_issue_then_a_card_that_points_back(desk, issue):
    decided = desk.act("decide", issue, position="p1", card="shop/fact")
    card = desk.read("card", "shop/fact")
    assert decided.fields["decision"].items() >= {"position": "p1", "card": "shop/fact", "by": "alice"}.items()
    assert (card.body, card.fields, card.standing) == ("How often do we retry? Twice", {"issue": issue}, "settled")
    log = desk.git("log", "-2", "--first-parent", "--format=%s|%(trailers:key=Decision,valueonly,separator=)")
    assert log.splitlines() == [f"[card] decide shop/fact|{issue}#p1", f"[issue] decide {issue}|{issue}#p1"]


@pytest.mark.parametrize(("card", "error"), [("../x", BadPath), ("Shop/fact", Exists)])
def test_a_decision_whose_card_is_refused_is_not_recorded(desk, issue, card, error):
    with desk.refused(error):
        desk.act("decide", issue, position="p1", card=card)


def test_deciding_again_rewrites_the_card_only_for_another_position(desk, issue):
    desk.act("decide", issue, position="p1", card="shop/fact")
    desk.edit("card", "shop/fact", "Twice, then page.")
    desk.act("decide", issue, position="p1")
    assert desk.read("card", "shop/fact").body == "Twice, then page."
    desk.act("decide", issue, position="p2")
    assert desk.read("card", "shop/fact").body == "How often do we retry? Never"


def test_a_card_is_disputed_until_the_next_decision(desk):
    desk.write("card", "fact", "Twice")
    disputed = desk.act("dispute", "fact", claim="Thrice")
    assert disputed.standing == "disputed"
    assert [position.claim for position in desk.read("issue", disputed.issue).positions] == ["Twice", "Thrice"]
    desk.act("decide", disputed.issue, position=disputed.position)
    card = desk.read("card", "fact")
    assert (card.body, card.standing) == ("Thrice", "settled")


def test_a_dispute_reopens_the_cards_own_issue(desk, issue):
    desk.act("decide", issue, position="p1", card="shop/fact")
    disputed = desk.act("dispute", "shop/fact", claim="Never", body="It doubles charges")
    reopened = desk.read("issue", issue)
    assert (disputed.issue, disputed.position) == (issue, "p2")
    assert "decision" not in reopened.fields
    assert reopened.positions[1].arguments[0].text == "It doubles charges"


def test_spawn_makes_a_child_of_the_managing_work(desk, issue):
    with desk.refused(Conflict, "No running work"):
        desk.act("spawn", issue, position="p1")
    manager = desk.manage("shop")
    acted = desk.act("spawn", issue, position="p1", goal="Count the failures")
    work = desk.bench.works.get(acted.work)
    assert (work.parent, work.goal) == (manager, "Count the failures")
    assert acted.positions[0].arguments[0].evidence == [work.id]
