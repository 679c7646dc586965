"""The example's tree of works, and what runs in it."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from memorytalk.cli.demo.team import Team, wait_until


@dataclass(frozen=True)
class Plan:
    release: str
    retries: str


def plan(team: Team) -> Plan:
    release = team.you.works.create("Example: make checkout survive a slow payment provider").id
    measure = team.reviewer.works.create("Measure how often the provider times out", parent=release).id
    retries = team.dev.works.create("Retry a charge that timed out", parent=release, after=[measure]).id
    alert = team.dev.works.create("Page the on-call when retries run out", parent=release, after=[retries]).id
    team.reviewer.works.create("更新客服手册里的支付说明", parent=release, after=[retries, alert])
    team.reviewer.works.create("Example: move receipts to the new template")
    answer = "About 2 charges in 100 time out, and nearly all of those pass on the next try."
    team.reviewer.works.update(measure, status="archived", outcome="done", answer=answer)
    return Plan(release, retries)


def get_going(team: Team, plan: Plan, repository: Path) -> None:
    shell = f"bash://{quote(str(repository))}"
    _run(team, plan.release, team.you.worklets.attach(plan.release, shell).id, "git --no-pager log --oneline")

    first = team.dev.works.columns(plan.retries)[0].id
    team.dev.works.update_column(plan.retries, first, alias="Build")
    second = team.dev.works.add_column(plan.retries, "Check")[-1].id
    agent = team.dev.worklets.attach(plan.retries, shell, column=first, worktree=True).id
    checks = team.dev.worklets.attach(plan.retries, shell, column=second, worktree=True).id
    _install_the_script(team.you.connection.home.path / "bin" / "example-agent")
    _run(team, plan.retries, agent, "example-agent")
    wait_until(lambda: "Your turn" in team.dev.worklets.screen(plan.retries, agent).text, "the scripted agent")
    _run(team, plan.retries, checks, "git --no-pager diff --stat && python3 -m unittest")

    team.reviewer.works.tell(plan.retries, "Please keep the order id the same on each try, or we may charge twice.")
    team.dev.works.tell(plan.release, "The retry is ready for review. Its diff is in the worktree.")


def _install_the_script(program: Path) -> None:
    """The home's `bin` is on every worklet's PATH."""
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memorytalk.cli.demo.scripted_agent\n")
    program.chmod(0o700)


def _run(team: Team, work: str, worklet: str, command: str) -> None:
    wait_until(lambda: team.dev.worklets.screen(work, worklet).text.strip(), "a shell's prompt")
    team.dev.worklets.send(work, worklet, command)
