from contextlib import closing, suppress
from itertools import permutations

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memorytalk.errors import Exists, NotFound
from tests.knowledge.sync.team import Team

CARDS = ["a", "A", "top/b"]
VERBS = ["sync", "sync", "take in", "write", "append", "tag", "position", "argue", "decide", "origin"]
STEPS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from(VERBS), st.integers(0, 5)), min_size=18, max_size=30)


def take_step(team, home, verb, choice, token):
    """Says whether the token was written."""
    card = CARDS[choice % len(CARDS)]
    match verb:
        case "sync":
            assert home.sync().held_back == []
        case "take in":  # Past the remote, which makes histories cross.
            assert home.bench.sync.take_in(team.homes[choice % 3].folder / ".git", by=home.by).held_back == []
        case "write":
            home.write("card", card, token)
        case "append":
            home.edit("card", card, f"{home.read('card', card).body}\n{token}")
        case "tag":
            home.edit("card", card, tags=[*home.read("card", card).fields.get("tags", []), token])
        case "origin":
            home.origin(["top", "notes.md", "Notes.md"][choice % 3], token.encode())
        case "position":
            home.act("position", "how", claim=token)
        case "argue":
            home.act("argue", "how", position=f"p{choice % 2 + 1}", text=token)
        case "decide":
            position, claim = max(home.claims("how").items(), default=("p1", ""))
            home.act("decide", "how", position=position, verdict=claim)
    return verb not in ("sync", "take in", "decide")


@settings(max_examples=12, phases=[Phase.generate])
@given(steps=STEPS, order=st.sampled_from(list(permutations(range(3)))))
@pytest.mark.slow
def test_three_homes_converge_with_nothing_lost(tmp_path_factory, steps, order):
    with closing(Team(tmp_path_factory.mktemp("team"))) as team:
        homes, written = [team.join(name) for name in ("ann", "bob", "cat")], []
        for home in homes:
            home.write("issue", "how")
        for number, (who, verb, choice) in enumerate(steps):
            refusals = () if verb in ("sync", "take in") else (Exists, NotFound)
            with suppress(*refusals):
                if take_step(team, homes[who], verb, choice, token := f"<{number}>"):
                    written.append(token)
        team.homes = [homes[who] for who in order]
        team.settle()
        team.assert_sound()
        text = homes[0].text()
        assert [token for token in written if token not in text] == []
        assert "<<<<<<<" not in text
        if decision := homes[0].read("issue", "how").fields.get("decision"):
            assert homes[0].claims("how")[decision["position"]] == decision["verdict"]
        for home in homes:
            taken = [
                row[0] for row in home.metas.catalog.rows("SELECT sha FROM commits WHERE subject NOT LIKE '%merge%'")
            ]
            assert len(taken) == len(set(taken))
