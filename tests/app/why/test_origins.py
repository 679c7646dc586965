"""Lines are traced to the agent's edit that wrote them, and to nothing else."""

import json
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest

from memorytalk.app.why.origin_text import render_origin
from memorytalk.base.actor import SYSTEM
from memorytalk.base.history.commits import offline
from memorytalk.base.history.written import read_written
from memorytalk.base.sql import Database
from memorytalk.base.sql.sqlite import SqliteFile
from memorytalk.base.stays import Stay
from memorytalk.base.values.recall import Brief, BriefItem
from memorytalk.knowledge.briefing.receipts import Recipient
from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.works.tables import receipts
from memorytalk.works.trace.tables import rounds
from tests.app.delivery.conftest import Shop
from tests.support import git
from tests.support.confidential import KEY
from tests.support.worktrees import commit, write

BEFORE = "def charge(order):\n    gateway.send(order, timeout=30)\n"
RETRY = "    retry_policy = Backoff(attempts=2)"
PROMPT = "Retry failed payments twice"


class Session:
    """A Claude conversation that began a minute ago."""

    def __init__(self, shop, name="s1", work=None):
        self.shop, self.name, self.work = shop, name, work
        self.folder = shop.path(work) if work else shop.folder
        self.transcript, self.calls, self.at = shop.folder.parent / f"{name}.jsonl", count(), time.time() - 60

    def _record(self, kind, content):
        self.at += 1
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat()
        with self.transcript.open("a") as file:
            print(json.dumps({"type": kind, "timestamp": stamp, "message": {"content": content}}), file=file)
        stay = Stay(user="alice", work=self.work, project=self.shop.name)
        self.shop.bench.conversations.adopt("claude", self.name, self.transcript, stay)

    def ask(self, prompt=PROMPT):
        self._record("user", prompt)
        return self

    def call(self, tool, output="Done", *, failed=False, file="pay.py", **arguments):
        call, arguments = f"c{next(self.calls)}", {"file_path": str(self.folder / file), **arguments}
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        self._record("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])

    def edit(self, old, new):
        self.call("Edit", old_string=old, new_string=new, replace_all=False)
        write(self.folder, {"pay.py": (self.folder / "pay.py").read_text().replace(old, new)})

    def add(self, line=RETRY):
        self.edit("def charge(order):", f"def charge(order):\n{line}")

    def write(self, text):
        self.call("Write", content=text)
        write(self.folder, {"pay.py": text})

    def tell(self, **item):
        bench, items = self.shop.bench, [BriefItem(standing="settled", shown="full", why="", **item)]
        to = Recipient(agent="claude", conversation=self.name, user="alice", work=self.work, worklet=None)
        receipt = bench.receipts.record(to, "prompt", Brief(text="", tokens=0, items=items, omitted=0))
        stamp = datetime.fromtimestamp(self.at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        bench.stores.databases["works"].execute(receipts.update().filter_by(id=receipt).values(ts=stamp))


@pytest.fixture
def repository(bench, alice, instance):
    shop = Shop(bench, alice, instance.root)
    write(shop.folder, {"pay.py": BEFORE})
    git(shop.folder, "add", ".")
    yesterday = f"@{int(time.time()) - 86400} +0000"
    dated = offline(shop.folder).with_variables(GIT_COMMITTER_DATE=yesterday, GIT_AUTHOR_DATE=yesterday)
    dated.with_settings({"user.name": "Pat", "user.email": "pat@example.com"}).run("commit", "-m", "Charge")
    return shop


@pytest.fixture
def session(repository):
    return Session(repository).ask()


@pytest.fixture
def origins(bench, alice, repository):
    """Commit what is uncommitted, and trace some of that commit's lines, or all."""

    def of(*lines, by=alice, at="main"):
        git(repository.folder, "add", ".")
        git(repository.folder, "commit", "-m", "By hand", check=False)
        asked = {"pay.py": lines} if lines else None
        written = read_written(offline(repository.folder), git(repository.folder, "rev-parse", at), asked)
        return bench.origins.of(repository.name, written, by=by)

    return of


@pytest.fixture
def bob(bench):
    return bench.accounts.owner(bench.accounts.add("bob", by=SYSTEM).name)


def prompts(found):
    return [each.edit.prompt.text for each in found if each.edit]


def test_a_line_has_its_agent_its_prompt_and_what_was_told_before(session, origins):
    session.tell(kind="card", path="shop/retries")
    session.ask("Go on")
    session.add()
    session.ask("Now the refunds")
    session.tell(kind="card", path="shop/refunds")
    [origin] = origins(RETRY)
    assert (origin.edit.agent, origin.edit.user, origin.edit.conversation) == ("claude", "alice", "s1")
    assert (origin.edit.first_prompt.text, origin.edit.prompt.text) == (PROMPT, "Go on")
    assert [told.ref for told in origin.edit.told] == ["shop/retries"]
    assert all(part in render_origin(origin) for part in ("alice's claude wrote 1 line ", "> Go on", "shop/retries"))


def test_a_commit_has_an_origin_for_each_prompt(session, origins):
    session.add()
    session.ask("Log it").add("    audit.record(order.id)\n    metrics.count('charges')")
    assert prompts(origins()) == ["Log it", PROMPT]


def test_uncommitted_lines_are_traced(bench, alice, repository, session):
    session.add()
    written = read_written(offline(repository.folder), None, {"pay.py": [RETRY]})
    assert prompts(bench.origins.of(repository.name, written, by=alice)) == [PROMPT]


def test_it_survives_a_squash_that_loses_every_id_and_trailer(repository, origins, bob):
    (session := Session(repository, work=(work := repository.work()))).ask().add()
    commit(session.folder, {"pay.py": (session.folder / "pay.py").read_text()})
    repository.commit({"other": "moved on"})
    git(session.folder, "rebase", "main")
    git(repository.folder, "merge", "--squash", f"{repository.bench.worktrees.find(work).branch}")
    [origin] = origins(RETRY, by=bob)
    assert (origin.work, origin.goal, origin.edit.prompt.text) == (work, "Add the soup", PROMPT)


def test_of_two_works_that_wrote_the_same_line_the_one_that_landed_is_named(bench, alice, repository, origins):
    landed, dropped = repository.work(), repository.work()
    Session(repository, "s1", landed).ask().add()
    Session(repository, "s2", dropped).ask("Try another way").add()
    bench.delivery.merge(landed, by=alice)
    assert [origin.work for origin in origins(RETRY)] == [landed]


@pytest.mark.slow
@pytest.mark.parametrize("at", ["main", "main^2"])
def test_a_line_that_a_person_wrote_in_a_work_has_the_work_and_no_agent(bench, alice, repository, origins, at):
    commit(repository.path(work := repository.work()), {"pay.py": BEFORE + RETRY})
    repository.finish(work, answer="It retries.")
    bench.delivery.merge(work, by=alice)
    assert [(each.work, each.summary, each.edit) for each in origins(RETRY, at=at)] == [(work, "It retries.", None)]


def test_a_part_of_a_line_is_traced_through_several_edits(session, origins):
    session.edit("30", "45")
    session.ask("Longer").edit("45", "90")
    assert prompts(origins("    gateway.send(order, timeout=90)")) == ["Longer"]


def test_each_of_several_edits_in_one_call_is_read(repository, session, origins):
    edits = [{"old_string": "30", "new_string": "45"}, {"old_string": "(order):", "new_string": f"(order):\n{RETRY}"}]
    session.call("MultiEdit", edits=edits)
    write(repository.folder, {"pay.py": BEFORE.replace("30", "45").replace(":\n", f":\n{RETRY}\n")})
    assert [each.edit.lines for each in origins()] == [2]


@pytest.mark.slow
def test_a_formatter_and_a_masked_secret_change_nothing(repository, session, origins):
    session.add(f"    client = Gateway(region_name='eu', attempts=2)\n    client.authorize('{KEY}')")
    secret = f'    client.authorize("{KEY}")'
    wrapped = ["    client = Gateway(", '        region_name="eu",', "        attempts=2,", "    )", secret]
    write(repository.folder, {"pay.py": BEFORE + "\n".join(wrapped)})
    assert [prompts(origins(line)) for line in (*wrapped[:3], secret)] == [[PROMPT]] * 4


def test_the_middle_of_a_file_that_was_too_long_to_store_is_traced(repository, session, origins):
    lines = [f"PRICE_OF_ITEM_{number} = cents({number})" for number in range(1500)]
    session.write("\n".join(lines) + "\n")
    session.ask("Cheaper").edit("cents(700)", "euros(7)")
    assert (prompts(origins(lines[750])), prompts(origins("PRICE_OF_ITEM_700 = euros(7)"))) == ([PROMPT], ["Cheaper"])


@pytest.mark.parametrize("line", ["}", "    return None", "    } else {", "except Exception as error:", ""])
def test_a_common_line_is_nobodys(session, origins, line):
    session.add(f"{RETRY}\n{line}")
    assert (origins(line), len(origins(RETRY))) == ([], 1)


def test_a_line_that_a_person_changed_afterwards_is_theirs(repository, session, origins):
    session.add("    retry_policy = Backoff(attempts=20)")
    write(repository.folder, {"pay.py": BEFORE + RETRY})
    assert origins(RETRY) == []


def test_a_persons_line_that_an_edit_only_repeats_is_theirs(repository, session, origins):
    write(repository.folder, {"pay.py": BEFORE + RETRY})
    session.edit(RETRY, f"{RETRY}\n    audit.record(order.id)")
    session.call("Read", f"1\t{BEFORE}3\t{RETRY}")
    session.ask("Rewrite it").write(f"{BEFORE}{RETRY}\n    audit.record(order.id)\n    metrics.count(order)\n")
    assert origins(RETRY) == []
    assert prompts(origins("    audit.record(order.id)")) == [PROMPT]
    assert prompts(origins("    metrics.count(order)")) == ["Rewrite it"]


def test_an_edit_that_failed_or_was_to_another_file_wrote_nothing(repository, session, origins):
    session.call("Edit", "The user refused.", failed=True, old_string="", new_string=RETRY)
    session.call("Edit", file="prepay.py", old_string="", new_string=RETRY)
    write(repository.folder, {"pay.py": BEFORE + RETRY})
    assert origins(RETRY) == []


def test_an_edit_after_the_commit_did_not_write_it(repository, session, origins):
    repository.commit({"pay.py": BEFORE + RETRY})
    session.at += 120
    session.call("Write", content=BEFORE + RETRY)
    assert origins(RETRY) == []


def test_a_persons_copy_of_an_agents_line_is_theirs(repository, session, origins):
    session.add()
    assert origins(RETRY)
    write(repository.folder, {"pay.py": f"{(repository.folder / 'pay.py').read_text()}def refund():\n{RETRY}\n"})
    assert origins(RETRY) == []


def test_edits_that_an_earlier_release_stored_are_marked(tmp_path):
    texts = ["Edit\nfile_path: a", "write_file\nfile_path: a", "Read\nfile_path: a", "Edited a file"]
    with closing(Database("trace", SqliteFile(tmp_path / "trace.db"), version="0005")) as db:
        for text in texts:
            db.execute(rounds.insert().values(time_ns=1, role="tool", automatic=False, text=text))
        db.upgrade()
        assert [row.text for row in db.rows(rounds.select().filter_by(is_edit=True).order_by("id"))] == texts[:2]


def test_a_private_conversation_is_its_owners_alone(alice, bob, repository, session, origins):
    session.add()
    in_a_work = replace(alice, work=repository.work(), through_agent=True)
    assert (origins(RETRY, by=bob), origins(RETRY, by=in_a_work), len(origins(RETRY))) == ([], [], 1)


def test_a_works_edit_is_the_teams_but_not_its_private_memories_nor_a_tools(bench, alice, bob, repository, origins):
    session = Session(repository, work=(work := repository.work())).ask()
    for content, shared in (("I dislike retries", False), ("The gateway is slow", True)):
        session.tell(kind="memory", id=bench.memories.add(Draft(content=content, shared=shared), by=alice).id)
    session.tell(kind="passage", path="shop:conversation private 1 exchange 5")
    session.add()
    bench.delivery.merge(work, by=alice)

    def told(by):
        return [each.text for each in origins(RETRY, by=by)[0].edit.told]

    assert (told(alice), told(bob)) == (["I dislike retries", "The gateway is slow"], ["The gateway is slow"])
    assert origins(RETRY, by=replace(alice, proof="tool")) == []
