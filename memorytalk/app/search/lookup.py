"""Read anything that a search has found, given the id in the result. The API, the CLI and MCP all use this.

A meta is an object of the team's knowledge, such as a card or an issue, and its layer is its type. A position is a
proposed answer to an issue, a work is one task, and a round is one entry of a conversation.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from memorytalk.app.descriptions import whole_memory, work_line
from memorytalk.app.projects.sources import Sources
from memorytalk.app.search.brief_requests import BriefRequests
from memorytalk.app.why.citations import Citations
from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.meta_views import render_meta
from memorytalk.base.names import clean_path
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.recall import FoundText
from memorytalk.base.values.sources import SourceText
from memorytalk.errors import BadPath, Invalid, NotFound
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of
from memorytalk.knowledge.metas.store import Metas
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tree import Works

_ID_SHAPES = {
    "work": re.compile(r"work_[0-9a-f]+"),
    "memory": re.compile(r"mem_[0-9a-z]{16,}"),
    "chat": re.compile(r"conv_[0-9a-z]{16,}"),
    "round": re.compile(r".+#[1-9][0-9]{0,17}"),
    "position": re.compile(r".+#p[0-9]+"),
    "passage": re.compile(r"[^:/]*:.+"),
}


@dataclass(frozen=True)
class Lookup:
    _metas: Metas
    _memories: Memories
    _chats: Chats
    _works: Works
    _worklets: Worklets
    _worktrees: Worktrees
    _accounts: Accounts
    _citations: Citations
    _sources: Sources
    _brief_requests: BriefRequests

    def read(self, id: str, kind: str | None = None, *, by: Actor) -> FoundText:
        """Return an item's text.

        `kind` is a result's kind or a meta's layer, and by default is inferred from the id.
        """
        kind = kind if kind not in (None, "meta") else self._kind_of(id)
        is_meta = self._is_object(kind, id)  # A custom layer may have a kind's name, such as "note".
        if kind == "position" and not is_meta:  # A position is shown as part of its whole issue.
            return self.read(re.sub(r"#p[0-9]+$", "", id), "issue", by=by)
        readers = {
            "work": self._work,
            "round": self._round,
            "memory": self._memory,
            "note": self._memory,
            "chat": self._chat,
            "passage": self._passage,
            "user": self._user,
        }
        if kind in readers and not is_meta:
            return FoundText(kind=kind, id=id, text=readers[kind](id, by))
        address = self._metas.catalog.moved_to(self._metas.address(kind, id)) if kind else self._find(id)
        return FoundText(kind=address.layer, id=address.path, text=self._meta(address, id, by))

    def source(self, id: str, *, by: Actor) -> SourceText:
        """Read a document, a commit or a conversation. An agent that reads a document is told if it changes."""
        source = self._sources.read(id, by=by)
        self._brief_requests.note_read(id, source, by=by)
        return source

    def _is_object(self, layer: str | None, path: str) -> bool:
        return bool(layer and self._metas.catalog.living_at(Address(layer, path)))

    def _kind_of(self, id: str) -> str | None:
        """Infer an item's kind from its id.

        Return None for a meta, and for an id of no known shape. Metas are tried first, because a meta's path may look
        like any other id.
        """
        with suppress(NotFound, BadPath):
            self._find(id)
            return None
        if any(user.name == id for user in self._accounts.all()):
            return "user"
        return next((name for name, shape in _ID_SHAPES.items() if shape.fullmatch(id)), None)

    def _find(self, id: str) -> Address:
        """Find the object that has this path, or had it before a move.

        A card is preferred to an issue of the same path.
        """
        path = clean_path(id)
        layers = sorted(self._metas.layers.known, key=lambda layer: layer != "card")
        candidates = [*(Address(layer, path) for layer in layers if layer != ORIGIN), address_of(path, layers)]
        present = filter(self._metas.repository.head.has, candidates)
        moved = filter(None, map(self._metas.catalog.living_at, candidates))
        if address := next(chain(present, moved), None):
            return address
        raise NotFound(
            Phrase("recall.not_found", "Nothing has the id or path {!r}.", shorten(path, limits.PATH_CHARACTERS)),
            hint="Search for it, and use the id that the result gives.",
        )

    def _meta(self, address: Address, asked: str, by: Actor) -> str:
        meta = self._metas.read(address)
        self._brief_requests.note_read(asked, meta, by=by)
        if meta.layer != ORIGIN:
            return render_meta(meta)
        if meta.content is None:
            raise Invalid(
                Phrase("recall.not_text", "{} is not text.", meta.path),
                hint="`memory.talk meta read origin` can save it to a file.",
            )
        return f"origin `{meta.path}`\n\n{meta.content}"

    def _passage(self, id: str, by: Actor) -> str:
        return self.source(id, by=by).text

    def _memory(self, id: str, by: Actor) -> str:
        memory = self._memories.get(id, by=by)
        self._memories.mark_recalled([memory.id])
        return whole_memory(memory)

    def _chat(self, id: str, by: Actor) -> str:
        chat = self._chats.get(id, by=by)
        return "\n\n".join(
            [f"chat `{chat.id}`: {chat.topic}", *(f"{each['role']}: {each['content']}" for each in chat.messages)]
        )

    def _work(self, id: str, by: Actor) -> str:
        require(by, Permission.READ_WORKS)
        root = self._works.get(id).id
        self._worktrees.refresh_all(among=self._works.subtree(root))
        work = self._works.forest(root=root)[0]
        lines = [work_line(self._worklets, work, whole=True)]
        if work.parent:
            lines.append(f"Part of {work.parent}")
        if work.children:
            lines += ["Children:", *(f"- {work_line(self._worklets, child)}" for child in work.children)]
        return "\n".join(lines)

    def _round(self, id: str, by: Actor) -> str:
        require(by, Permission.READ_WORKS)
        exchange = self._citations.exchange(id, around=0, by=by)
        return "\n".join(f"round `{id}` · {each.role} · {each.timestamp}\n\n{each.text}" for each in exchange.rounds)

    def _user(self, id: str, by: Actor) -> str:
        require(by, Permission.READ_WORKS)
        user = self._accounts.get(id)
        return " · ".join(filter(None, [f"user `{user.name}`", user.display_name, user.email]))
