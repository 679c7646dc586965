"""Writing to a server, remembering what it acknowledged, and holding it to that."""

from itertools import count

from tests.knowledge.metas.desk import assert_sound, files_on
from tests.support import git

_PAGE = 200


class Ledger:
    def __init__(self, instance):
        self._api, self._folder = instance.client(), instance.home / "metas"
        self._numbers = count()
        self._manager = self._api.works.create("Look after the shop").id
        self._api.metas.set_manager("shop", self._manager)
        self._cards, self._issues, self._decisions, self._memories, self._works = [], [], [], {}, {}
        self._read_back = set()

    def __len__(self):
        return sum(map(len, (self._cards, self._decisions, self._memories, self._works)))

    def new_path(self):
        number = next(self._numbers)
        return f"shop/shelf {number % 7}/item{number}x"

    def write_card(self):
        path = self.new_path()
        self._api.metas.write("card", path, body=path)
        self._cards.append(path)

    def decide(self):
        path = self.new_path()
        self._api.metas.write("issue", path, files={"positions/Yes.md": ""})
        self._issues.append(path)
        self._api.metas.act("issue", "decide", path, {"position": "p1", "card": path})
        self._decisions.append(path)

    def remember(self):
        content = f"Restock {self.new_path()}"
        self._memories[self._api.memories.add(content).id] = content

    def create_work(self):
        goal = f"Count {self.new_path()}"
        self._works[self._api.works.create(goal).id] = goal

    def sync(self, remote, cards_there):
        self._api.metas.sync(str(remote))
        self._cards += sorted(set(cards_there) - set(self._cards))

    def audit(self):
        """Call it while nothing is being written."""
        assert_sound(self._folder)
        files = files_on(self._folder, "stack")
        self._audit_cards(files)
        self._audit_decisions(files)
        self._audit_records()
        self._audit_inbox()
        assert self._api.metas.status() == [], "the checked-out folder differs from `stack`"
        assert self._api.metas.check().problems == []
        self._audit_index()

    def _audit_cards(self, files):
        assert {f"{path}.card/readme.md" for path in self._cards} <= set(files), "a card is lost"
        for path in set(self._cards) - self._read_back:
            assert self._api.metas.read("card", path).body == path
            self._read_back.add(path)

    def _audit_decisions(self, files):
        issues = {file.removesuffix(".issue/readme.md") for file in files if file.endswith(".issue/readme.md")}
        found = git(self._folder, "grep", "-lz", "^decision:", "stack", "--", "*.issue/readme.md", check=False).stdout
        decided = {file.removeprefix("stack:").removesuffix(".issue/readme.md") for file in found.split("\0") if file}
        assert issues >= set(self._issues), "an issue is lost"
        assert decided >= set(self._decisions), "a decision is lost"
        assert decided == {path for path in issues if f"{path}.card/readme.md" in files}, "half a decision"

    def _audit_records(self):
        memories = {}
        while page := self._api.memories.page(limit=_PAGE, offset=len(memories)).memories:
            memories |= {memory.id: memory.content for memory in page}
        assert memories.items() >= self._memories.items(), "a memory is lost"
        assert {work.id: work.goal for work in self._api.works.forest()}.items() >= self._works.items(), (
            "a work is lost"
        )

    def _audit_inbox(self):
        items = []
        while page := self._api.works.inbox(self._manager, limit=_PAGE, after=items[-1].id if items else 0):
            items += page
        commits = git(self._folder, "rev-list", "--no-merges", "layer/issue", "layer/card", "^layer/origin").split()
        assert sorted(item.sha for item in items) == sorted(commits), "the inbox does not hold each commit once"

    def _audit_index(self):
        for path in self._cards[-1:]:
            assert path in [hit.id for hit in self._api.search(path.rpartition("/")[2], layer="card").hits]
        assert [finding for finding in self._api.storage.check() if finding.status != "ok"] == []
