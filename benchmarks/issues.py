"""What each action costs on an issue with few positions, and on one with ten times as many."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.harness import Prose, machine, medians, serving, verdict
from memorytalk.client import Client

MOST = 12
# Each takes the turn's number, so that every turn changes something. A dispute acts on the card that `decide` wrote.
ACTIONS: dict[str, Callable[[str, int], dict[str, Any]]] = {
    "position": lambda issue, turn: {"claim": f"Another way, number {turn}"},
    "argue": lambda issue, turn: {"position": "p7", "text": f"Reason {turn}", "stance": "for"},
    "rank": lambda issue, turn: {"position": "p7", "rank": turn},
    "link": lambda issue, turn: {"type": "related", "target": f"other {turn}"},
    "decide": lambda issue, turn: {"position": f"p{turn % 2 + 1}", "card": issue},
    "dispute": lambda issue, turn: {"claim": "Way 3", "body": f"Doubt {turn}"},
}


def act(client: Client, action: str, issue: str, turn: int) -> None:
    client.metas.act("card" if action == "dispute" else "issue", action, issue, ACTIONS[action](issue, turn))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=40, help="In the smaller issue; at most 45.")
    parser.add_argument("--repeats", type=int, default=15)
    options, prose = parser.parse_args(), Prose(seed=3)
    sizes = {"few": options.positions, "many": options.positions * 10}
    with serving(0) as server:
        for issue, size in sizes.items():
            files = {f"positions/Way {n}.md": f"---\nid: p{n}\n---\n{prose(40)}\n" for n in range(1, size + 1)}
            server.client.metas.write("issue", issue, files=files)
        server.settle()
        print(f"{machine()}\n\n| | {sizes['few']} positions | {sizes['many']} positions | ratio | at most {MOST} |")
        print("|---|---|---|---|---|")
        for action in sorted(ACTIONS, key="position".__eq__):  # Last, since it makes the issues grow.
            taken = medians({issue: partial(act, server.client, action, issue) for issue in sizes}, options.repeats)
            few, many = taken["few"], taken["many"]
            print(f"| {action} | {few:.0f} ms | {many:.0f} ms | {many / few:.1f} | {verdict(many <= MOST * few)} |")


if __name__ == "__main__":
    main()
