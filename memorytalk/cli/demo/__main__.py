"""Fill a running server with the example project.

`python -m memorytalk.cli.demo` fills the server whose data folder, or home, is MEMORY_TALK_HOME. A work is one of the
team's tasks, and the metas are the git repository of the team's cards (short notes) and issues.
"""

import subprocess
import sys
from pathlib import Path

from memorytalk.base.settings import Settings
from memorytalk.cli.demo import knowledge, memories, own_terminal, shop, works
from memorytalk.cli.demo.team import Team, wait_until
from memorytalk.client import Client
from memorytalk.errors import Exists, Invalid, MemoryTalkError

_USE_A_NEW_HOME = "Run `scripts/start --demo`, which makes a throwaway one."
_WHERE_TO_LOOK = f"""\
The example project is ready. Its people and its conversations are made up. On the web page:
  Home                shows what needs you, such as an agent that is waiting for an answer.
  Instructions        has a correction that you gave one agent, and the agents that were given it since.
  Your conversations  has two from your own terminal, with what each agent was given.
  Ctrl-K or ⌘-K       explains code: type {own_terminal.LINE} to see the commit and the prompt behind that line."""


def fill(settings: Settings) -> None:
    # Nothing can be removed from the metas' git history, so the example must never be mixed with real data.
    if not settings.text("HOME"):
        raise Invalid("MEMORY_TALK_HOME does not name a home for the example.", hint=_USE_A_NEW_HOME)
    home = settings.home.path
    you = Client(home=home)
    if you.works.forest() or you.metas.recent(limit=1).items:
        raise Exists(f"{home} is in use, and the example needs an empty home.", hint=_USE_A_NEW_HOME)

    team = Team.around(you)
    repository = shop.create(home / "example" / shop.NAME)
    you.link_folder(shop.NAME, you.imports.project_at(str(repository)) or shop.NAME)
    you.sources.learn(str(repository))
    you.set_project(shop.NAME, check="python3 -m unittest")
    plan = works.plan(team)
    knowledge.write(team, manager=plan.release)
    you.works.acknowledge(plan.release)  # Mark the news so far as read, so that only later news is unread.
    shop.shorten_the_timeout(repository)
    wait_until(lambda: you.metas.read("card", knowledge.TIMEOUT_CARD).standing == "stale", "a card to go stale")
    _use_your_own_terminal(you, repository)
    works.start(team, plan, repository)
    memories.write(team)


def _use_your_own_terminal(you: Client, repository: Path) -> None:
    """Correct an agent outside any work, and share the resulting instruction with the team's agents."""
    script = [sys.executable, "-P", "-m", own_terminal.__name__]
    subprocess.run(script, cwd=repository, check=True, stdout=subprocess.DEVNULL)
    shop.commit_refunds(repository)
    you.instructions.share(shop.NAME)


if __name__ == "__main__":
    try:
        fill(Settings())
    except MemoryTalkError as error:
        sys.exit(f"error ({error.code}): {error.message}\nhint: {error.hint}")
    print(_WHERE_TO_LOOK)
