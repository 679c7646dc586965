"""Create the example's tree of works, and run shells and scripted agents in them.

A work is one of the team's tasks, and a worklet is an agent or a shell in a work.
"""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from memorytalk.cli.demo.team import Team, wait_until


@dataclass(frozen=True)
class Plan:
    """A plan has the ids of the works that later steps of the example use."""

    release: str
    retries: str
    receipts: str


def plan(team: Team) -> Plan:
    release = team.you.works.create("Example: make checkout survive a slow payment provider").id
    measure = team.reviewer.works.create("Measure how often the provider times out", parent=release).id
    retries = team.dev.works.create("Retry a charge that timed out", parent=release, after=[measure]).id
    alert = team.dev.works.create("Page the on-call when retries run out", parent=release, after=[retries]).id
    team.reviewer.works.create("更新客服手册里的支付说明", parent=release, after=[retries, alert])
    receipts = team.reviewer.works.create("Example: move receipts to the new template").id
    answer = "About 2 charges in 100 time out, and nearly all of those pass on the next try."
    team.reviewer.works.update(measure, status="archived", outcome="done", answer=answer)
    return Plan(release, retries, receipts)


def start(team: Team, plan: Plan, repository: Path) -> None:
    """Open the worklets, let the scripted agent add retries, check its change, and send messages between works."""
    shell = f"bash://{quote(str(repository))}"
    _type_command(team, plan.release, team.you.worklets.attach(plan.release, shell).id, "git --no-pager log --oneline")

    first = team.dev.works.columns(plan.retries)[0].id
    team.dev.works.update_column(plan.retries, first, alias="Build")
    second = team.dev.works.add_column(plan.retries, "Check")[-1].id
    agent = team.dev.worklets.attach(plan.retries, shell, column=first, worktree=True).id
    checks = team.dev.worklets.attach(plan.retries, shell, column=second, worktree=True).id
    _install_the_script(team.you.connection.home.path / "bin" / "example-agent")
    _type_command(team, plan.retries, agent, "example-agent")
    wait_until(lambda: "Your turn" in team.dev.worklets.screen(plan.retries, agent).text, "the scripted agent")
    _type_command(team, plan.retries, checks, "git --no-pager diff --stat && python3 -m unittest")

    team.dev.delivery.check(plan.retries)
    _leave_things_waiting(team, plan, shell)
    team.reviewer.works.tell(plan.retries, "Please keep the order id the same on each try, or we may charge twice.")
    team.dev.works.tell(plan.release, "The retry is ready for review. Its diff is in the worktree.")


def _leave_things_waiting(team: Team, plan: Plan, shell: str) -> None:
    """Create what needs a person's attention: an agent's question, a failed check, and an unmerged change."""
    asking = team.reviewer.worklets.attach(plan.receipts, shell, worktree=True).id
    _type_command(team, plan.receipts, asking, "example-agent ask")
    team.reviewer.delivery.check(plan.receipts)
    wait_until(lambda: team.reviewer.worklets.all(plan.receipts)[0].state == "blocked", "the scripted question")

    done = team.dev.works.create("Example: say in the README how to run the tests").id
    readme = Path(team.dev.worklets.attach(done, shell, worktree=True).cwd or "", "README.md")
    readme.write_text(f"{readme.read_text()}\nRun the tests with `python3 -m unittest`.\n")
    team.dev.works.update(done, outcome="done", answer="Added one line on the tests.")


def _install_the_script(program: Path) -> None:
    """Write the `example-agent` command. It goes in the server's `bin` folder, which is on every worklet's PATH."""
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memorytalk.cli.demo.scripted_agent "$@"\n')
    program.chmod(0o700)


def _type_command(team: Team, work: str, worklet: str, command: str) -> None:
    wait_until(lambda: team.dev.worklets.screen(work, worklet).text.strip(), "a shell's prompt")
    team.dev.worklets.send(work, worklet, command)
