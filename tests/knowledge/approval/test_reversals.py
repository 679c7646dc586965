"""A card's text, its rule and the rejected options all follow the present decision."""

import random
from dataclasses import replace

import pytest

from memorytalk.base.values.metas import Rejected
from memorytalk.errors import Conflict, Proposed
from memorytalk.knowledge.metas.decisions import DecisionRequest
from tests.knowledge.metas.desk import Desk

CARD, QUESTION = "shop/Thumbnails", "How are thumbnails made?"
LAZILY, STALLED = "Lazily at the first view", "It stalled the gallery"
DECIDED = f"{QUESTION} On upload\n\nIt opens at once"


class Team(Desk):
    def decide(self, choose, *, reject=None, base_rev=None, **parts):
        rejected = [Rejected(claim=claim, because=why) for claim, why in (reject or {}).items()]
        choice = DecisionRequest(choose=choose, reject=rejected, **parts)
        return self.bench.meta_writer.decide(CARD, choice, base_rev=base_rev, by=self.by)

    @property
    def text(self):
        return self.read("card", CARD).body.strip()

    @property
    def rule(self):
        return self.read("card", CARD).fields.get("forbid")

    def told(self, query):
        return self.bench.brief_requests.for_query(query, directory=None, by=self.by).text


@pytest.fixture
def team(bench, alice):
    return Team(bench, alice)


@pytest.fixture
def decided(team):
    team.decide("On upload", question=QUESTION, because="It opens at once", reject={LAZILY: STALLED})
    return team.edit("card", CARD, forbid=["lazy_thumbnail"], paths=["gallery/**"])


def by_dispute(team):
    return team.act("decide", CARD, position=team.act("dispute", CARD, claim="In a queue").position)


@pytest.mark.parametrize(
    "reverse",
    [
        lambda team: team.decide(LAZILY),
        lambda team: team.decide("On upload, or lazily"),
        lambda team: team.act("decide", CARD, position="p2"),
        lambda team: team.act("decide", CARD, position="p2", body="Be lazy."),
        lambda team: team.act("decide", CARD, position="p2", card="shop/Lazy"),
        by_dispute,
    ],
)
def test_a_reversal_ends_the_rule_and_says_so(bench, team, decided, reverse):
    assert [rule.card for rule in bench.rules.of("shop")] == [CARD]
    assert any("has ended" in warning and "lazy_thumbnail" in warning for warning in reverse(team).warnings)
    assert bench.rules.of("shop") == []


def test_an_agents_reversal_ends_no_rule(team, decided):
    with pytest.raises(Proposed):
        Team(team.bench, replace(team.by, through_agent=True)).decide(LAZILY)
    assert team.rule == ["lazy_thumbnail"]


@pytest.mark.parametrize("again", [{"choose": "on upload."}, {"choose": "On upload", "because": "Users wait less"}])
def test_the_same_decision_keeps_the_rule(team, decided, again):
    assert team.decide(**again).warnings == []
    assert team.rule == ["lazy_thumbnail"]


def test_deciding_what_a_written_card_says_keeps_its_rule_and_rejects_nothing(team):
    team.write("card", CARD, "Thumbnails are made on upload. Lazy ones stall.", forbid=["lazy"])
    team.decide("Thumbnails are made on upload")
    assert team.rule == ["lazy"]
    assert "Rejected" not in team.told("thumbnails made on upload")


@pytest.mark.parametrize("words", [LAZILY, "lazily at the first view.", "Lazily", "Make them lazily on first view"])
def test_returning_to_a_rejected_option_takes_back_its_rejection(team, decided, words):
    team.decide(words, because="The new resizer is quick")
    assert "Rejected" not in team.told(f"thumbnails {LAZILY}").replace("Rejected: On upload", "")
    assert STALLED not in team.told(f"thumbnails {LAZILY}")
    assert "Rejected: On upload" in team.told("thumbnails on upload")

    team.decide("On upload", because="The resizer costs too much")
    told = team.told(f"thumbnails {LAZILY}")
    assert ("costs too much" in told, STALLED in told, "is quick" in told) == (True, False, False)


def test_returning_to_a_rejected_option_in_chinese(team):
    team.decide("上传时生成", question="缩略图何时生成？", reject={"首次查看时生成": "太慢"})
    assert "太慢" in team.told("缩略图首次查看时生成")
    team.decide("改回首次查看时生成。")
    assert "p2 (p3 in other words)" in team.bench.stories.why(CARD, by=team.by).text
    assert "太慢" not in team.told("缩略图首次查看时生成")


def test_an_option_that_only_sounds_like_the_chosen_one_stays_rejected(team):
    team.decide("Memcached", reject={"Redis Cluster": "Too heavy"})
    team.decide("Redis")
    team.decide("Redis", reject={"Redis Cluster": "Too heavy"})
    assert "Rejected: Redis Cluster" in team.told("Redis Cluster")


def test_an_edit_to_another_answer_is_what_agents_are_told(team, decided):
    team.edit("card", CARD, "In a queue.")
    assert "Decided instead: In a queue." in team.told(f"thumbnails {LAZILY}")
    team.edit("card", CARD, "Thumbnails are made lazily at the first view.")
    assert "Rejected" not in team.told(f"thumbnails {LAZILY}")


def test_another_question_under_a_used_title_is_refused_with_the_card(team, decided):
    with team.refused(Conflict, "in use.*How are thumbnails made\\? On upload"):
        team.decide("200 pixels", question="How wide are thumbnails?")
    team.decide("In a queue", question="how are thumbnails made")
    team.decide("At night", question="When are they made?", base_rev=team.read("card", CARD).rev)
    assert team.text == "When are they made? At night"


def test_a_written_card_is_revised_only_by_a_question_about_it(team):
    team.write("card", CARD, "Thumbnails come from a nightly job.")
    with team.refused(Conflict, "in use.*nightly job"):
        team.decide("The design team", question="Who approves new thumbnail frames?")
    team.decide("On upload", question=QUESTION)
    assert team.text == f"{QUESTION} On upload"


def test_an_open_issue_keeps_its_question(team):
    team.write("issue", CARD, question=QUESTION)
    with team.refused(Conflict, "in use.*How are thumbnails made"):
        team.decide("200 pixels", question="How wide are thumbnails?")


@pytest.mark.parametrize("edit", ["In a queue.", "Not on upload.", f"{QUESTION} On upload, unless it is large."])
def test_the_first_position_wins_over_an_edit_that_was_disputed(team, decided, edit):
    team.edit("card", CARD, edit)
    team.act("dispute", CARD, claim="At night")
    assert edit in [position.claim for position in team.act("decide", CARD, position="p1").positions]
    assert team.text == DECIDED


def test_an_edit_can_win_its_dispute_too(team, decided):
    team.edit("card", CARD, edit := f"{DECIDED}, even on a phone")
    team.act("dispute", CARD, claim="At night")
    team.act("decide", CARD, position=edit)
    assert (team.text, team.rule) == (edit, ["lazy_thumbnail"])
    assert "Rejected: On upload" not in team.told("thumbnails on upload")


@pytest.mark.parametrize("fact", ["They come from a nightly job.", "缩略图由夜间任务生成。"])
@pytest.mark.parametrize(
    ("claim", "text"), [("On upload", "On upload"), ("No, on upload", "Thumbnails: No, on upload")]
)
def test_a_disputes_question_stays_out_of_the_card(team, fact, claim, text):
    team.write("card", CARD, fact)
    team.act("dispute", CARD, claim=claim)
    assert team.read("issue", CARD).fields["question"].isascii() == fact.isascii()
    team.decide(claim)
    assert team.text == text


def test_every_way_of_deciding_gives_the_question_and_a_persons_reason(team, decided):
    team.act("decide", CARD, position="p2", verdict="Disk is dear")
    assert team.text == f"{QUESTION} {LAZILY}\n\nDisk is dear"
    Team(team.bench, replace(team.by, through_agent=True)).act("argue", CARD, position="p1", text="Obey", stance="for")
    team.act("decide", CARD, position="p1")
    assert team.text == DECIDED


def test_a_decision_does_not_overwrite_an_edit_that_it_has_not_seen(team, decided):
    team.edit("card", CARD, "In a queue.")
    with team.refused(Conflict, "now says: In a queue"):
        team.act("decide", CARD, position="p2", base_rev=decided.rev)
    with team.refused(Conflict, "now says: In a queue"):
        team.decide(LAZILY, base_rev=decided.rev)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_any_history_leaves_the_card_and_its_warnings_in_agreement(team, seed):
    chance, options = random.Random(seed), ["Imgproxy", "Thumbor", "Sharp", "Pillow"]
    team.decide(holding := options[0], question=QUESTION, reject=dict.fromkeys(options[1:], "objection-0"))
    rule, is_disputed, overruled = None, False, {}
    objections = {option: ["objection-0"] for option in options[1:]}

    for step in range(1, 20):
        move = chance.choice(["decide", "reword", "act", "act", "edit", "dispute", "forbid"])
        option, rival = chance.sample(options, 2)
        if move == "forbid":
            team.edit("card", CARD, forbid=(rule := [f"pattern{step}"]))
        elif move == "edit":
            team.edit("card", CARD, f"{QUESTION} {(holding := option)}\n\nEdit {step}")
        elif move == "dispute":
            is_disputed = team.act("dispute", CARD, claim=rival if option == holding else option).standing == "disputed"
        else:
            if move == "act":
                team.act("decide", CARD, position=option)
            else:
                words = f"{option.upper()}!" if move == "reword" else option
                team.decide(words, because=f"reason-{step}", reject={rival: f"objection-{step}"})
                objections.setdefault(rival, []).append(f"objection-{step}")
            overruled.setdefault(option, []).extend(objections.pop(option, []))
            rule, holding, is_disputed = rule if option == holding else None, option, False

        assert (team.text.count("?"), team.text.split("\n")[0], team.rule) == (1, f"{QUESTION} {holding}", rule)
        assert team.read("card", CARD).standing == ("disputed" if is_disputed else "settled")
        for asked in options:
            lines = [line.removeprefix("> ") for line in team.told(f"thumbnails {asked}").splitlines()]
            assert not any(line.startswith("Rejected:") and holding in line for line in lines)
            assert all(holding in line for line in lines if line.startswith("Decided instead:"))
            for before, line in zip(lines, lines[2:], strict=False):
                old = overruled.get(before.removeprefix("Rejected: "), [])
                assert line.removeprefix("Because: ") not in old
