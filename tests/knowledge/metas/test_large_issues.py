"""Work is counted in function calls, which a busy machine does not change."""

import cProfile

import pytest

pytestmark = pytest.mark.slow

ACTIONS = {
    "position": {"claim": "Another way"},
    "argue": {"position": "p7", "text": "It is cheap."},
    "rank": {"position": "Way 7", "rank": "1"},
    "link": {"type": "related", "target": "other"},
    "decide": {"position": "p7"},
    "dispute": {"claim": "None of them"},
}


@pytest.mark.parametrize(("action", "numbered"), [*((action, True) for action in ACTIONS), ("argue", False)])
def test_an_action_costs_in_proportion_to_the_positions(desk, action, numbered):
    def calls(positions):
        path = f"with {positions}"
        header = "---\nid: p{}\n---\n" if numbered else ""
        files = {f"positions/Way {n}.md": f"{header.format(n)}Reasons." for n in range(1, positions + 1)}
        desk.put("issue", path, files=files)
        desk.write("card", path, "Way 1", issue=path)
        desk.act("decide", path, position="p1", card=path)
        with cProfile.Profile() as profile:
            desk.act(action, path, **ACTIONS[action])
        return sum(entry.callcount for entry in profile.getstats())

    calls(8)  # Fills the caches that only a first action pays for.
    assert calls(100) <= 10 * calls(10)
