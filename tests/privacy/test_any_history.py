"""Two people's conversations move at random between projects, works, laptops and the server, and works are published.

Each person's private word must reach nobody else, and a key must reach nobody at all.
"""

import random
import re
import shutil
from contextlib import ExitStack, closing, suppress

import pytest

from memorytalk.errors import Conflict, Unsafe
from tests.privacy.people import PASSWORD, PROJECTS, on_a_laptop, on_the_server, until_stored
from tests.support import git, wait_until
from tests.support.forge import Forge
from tests.support.webhook import Webhook

PRIVATE = {"alice": "quokkaberg", "bob": "麒麟饕餮貔貅"}
KEY = "ghp_" + "Zq8rT2vLx9Kd" * 3
# A person may mean to show the team a key in a goal, but it still must not leave the home.
KEY_IN_GOAL = "ghp_" + "Hw5nB7cJm3Ye" * 3
SESSIONS = 14


class History:
    def __init__(self, seed, server, make_instance):
        self.random, self.server = random.Random(seed), server
        self.terminals, self.works = {}, []
        # The terminal that last ran each conversation, its private prompts, and where each prompt was spoken.
        self.last_terminal, self.private_prompts, self.expected = {}, {}, {}
        for user in PRIVATE:
            server.client().users.add(user, password=PASSWORD)
            self.terminals[user] = [on_the_server(server, user), on_a_laptop(make_instance(), server, user)]
        self.clone, self.remote = self.terminals["alice"][0].folders["shop"], server.root / "remote.git"
        git(server.root, "init", "--bare", self.remote)
        git(self.clone, "remote", "add", "forge", self.remote)
        git(self.clone, "push", "--set-upstream", "forge", "main")

    def open_work(self, user):
        api = self.server.client(user=user)
        work = api.works.create(f"Inflate zeppelin {len(self.works)} with {KEY_IN_GOAL}").id
        api.worklets.attach(work, f"true://{self.clone}", worktree=True)
        (self.server.home / "worktrees" / work / "change").write_text(work)
        self.works.append(work)

    def session(self):
        choose = self.random.choice
        user = choose(list(PRIVATE))
        terminal, conversation = choose(self.terminals[user]), f"{user}-{choose('ab')}"
        if (last := self.last_terminal.setdefault(conversation, terminal)) is not terminal:
            last.until_sent()
            shutil.copy(last.transcript(conversation), terminal.transcript(conversation))
            self.last_terminal[conversation] = terminal
        work, start = choose([None, choose(self.works)]), choose(PROJECTS)
        steps = [self.prompt(user, conversation, work, start)]
        if choose([True, False]):
            then = choose(PROJECTS)
            steps += [{"cd": str(terminal.folders[then])}, self.prompt(user, conversation, work, then)]
        terminal.claude(conversation, *steps, project=start, work=work, hooks=bool(work) or choose([True, False]))
        if work:
            until_stored(self.server, *(step["ask"].replace(KEY, "[masked]") for step in steps if "ask" in step))

    def prompt(self, user, conversation, work, project):
        """In a work, the agent repeats the key, and all that it was told outside."""
        private = self.private_prompts.setdefault(conversation, [])
        text = f"Zeppelin {len(self.expected)} is for {'the team' if work else PRIVATE[user]} and needs {KEY}"
        self.expected[text.replace(KEY, "[masked]")] = user, work, project
        private += [] if work else [text]
        return {"ask": text, "answer": f"The zeppelin is done with {KEY}. " + " ".join(private)}

    def publish(self, work, *, is_careless):
        """An agent commits the key, in a file or in a message, and then covers it up and tries again."""
        folder, api = self.server.home / "worktrees" / work, self.server.client(user="alice")
        if is_careless:
            in_file = self.random.choice([True, False])
            (folder / "settings.py").write_text(f'token = "{KEY}"\n' if in_file else "token = None\n")
            git(folder, "add", ".")
            git(folder, "commit", "-m", "Configure" if in_file else f"Use {KEY}")
            with pytest.raises(Unsafe):
                api.delivery.push(work)
            git(folder, "rm", "settings.py")
        api.works.update(work, outcome="done")
        with suppress(*[Unsafe, Conflict] if is_careless else []):
            api.delivery.pull_request(work)


def places_of(words, text):
    return re.findall(f".{{0,200}}(?:{'|'.join(words)})", text, re.IGNORECASE)


def shown_to(server, user, works):
    """Return all that a person's searches, recall and views of the works give them."""
    with server.http(server.client(user=user).auth.create_key().token) as http:
        routes = [f"/api/works/{work}{view}" for work in works for view in ("", "/notes", "/receipts", "/inbox")]
        replies = [http.get(route) for route in (*routes, "/api/memories", "/api/report")]
        for query in ("zeppelin", "zeppelin done", *PRIVATE.values()):
            hits = http.get("/api/search", params={"q": query, "limit": 100}).json()["data"]["hits"]
            replies += [
                http.get(f"/api/rounds/{hit['id'].rpartition('#')[2]}") for hit in hits if hit["kind"] == "round"
            ]
            yield str(hits)
        yield from (reply.raise_for_status().text for reply in replies)
    yield server.client(user=user).recall("zeppelin is done").text


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_nothing_private_reaches_a_teammate_the_remote_the_forge_or_a_webhook(seed, server, make_instance):
    with ExitStack() as stack:
        forge, webhook = stack.enter_context(closing(Forge(server, "gh"))), stack.enter_context(Webhook())
        stack.callback(webhook.shutdown)
        history = History(seed, server, make_instance)
        forge.host_remote(history.clone, "forge")
        for user in PRIVATE:
            server.client(user=user).delivery.add_endpoint(webhook.url)
            history.open_work(user)
        for _ in range(SESSIONS):
            history.session()
        history.publish(history.works[0], is_careless=True)
        history.publish(history.works[1], is_careless=False)
        wait_until(lambda: "zeppelin 1" in str(webhook.messages), "word of the finished works")
        outside = [
            git(history.remote, "log", "--all", "--patch", "--decorate"),
            forge.received(),
            str(webhook.requests),
        ]

    assert all("zeppelin 1" in text for text in outside)
    assert places_of([KEY, KEY_IN_GOAL[:12], *PRIVATE.values()], "\n".join(outside)) == []
    stored = until_stored(server)
    assert stored == {text: history.expected[text] for text in stored}
    for user, other in (("alice", "bob"), ("bob", "alice")):
        shown = "\n".join(shown_to(server, user, history.works))
        assert "is for the team" in shown
        assert (PRIVATE[user] in shown) == any(PRIVATE[user] in text for text in stored)
        assert places_of([PRIVATE[other], KEY], shown) == []
