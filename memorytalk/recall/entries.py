"""How each kind of thing is written in a brief. Text is quoted, so that none can pass for a heading."""

from collections.abc import Collection, Sequence

from memorytalk.metas.paths import Address
from memorytalk.metas.store import Metas
from memorytalk.models.memories import Memory
from memorytalk.models.metas import Standing
from memorytalk.models.recall import BriefItem
from memorytalk.models.works import InboxItem, Work
from memorytalk.recall.budget import clipped, tokens_in
from memorytalk.recall.finder import Match
from memorytalk.text import one_line, shorten

Entry = tuple[str, BriefItem]


def standing_of(match: Match, disputed: Collection[str]) -> Standing:
    if match.is_memory or match.layer == "issue":
        return "unreviewed"
    return "disputed" if match.layer == "card" and match.key in disputed else "settled"


def goal_heading(work: Work, ancestors: Sequence[Work], budget: int) -> str:
    text = f"# Goal: {clipped(one_line(work.goal), budget // 5)}\n"
    lines = [f"Work {work.id}\n", *(f"Part of: {clipped(one_line(a.goal), budget // 20)}\n" for a in ancestors)]
    for line in lines:
        if tokens_in(text + line) <= budget * 0.4:
            text += line
    return text


def card_entry(metas: Metas, match: Match, standing: Standing) -> Entry:
    layer, files = metas.layers.known[match.layer], metas.repository.head.files(Address(match.layer, match.key))
    main = layer.read(layer.main_file or "", files.get(layer.main_file or "", ""))
    fields = {"context": main.fields.get("context")} if layer.builtin else main.fields
    lines = [f"{name}: {value}" for name, value in fields.items() if value is not None] + main.body.splitlines()
    notes = [layer.name, standing, *(["pinned"] if match.pinned else [])]
    item = BriefItem(kind=match.layer, path=match.key, rev=match.rev, standing=standing, shown="full", why=match.why)
    return f"\n### {match.key} ({', '.join(notes)})\n{_quoted(lines)}", item


def memory_entry(memory: Memory, match: Match) -> Entry:
    notes = [match.kind, "unreviewed", f"by {memory.owner}", memory.updated_at[:10]]
    item = BriefItem(kind=match.kind, id=memory.id, rev=match.rev, standing="unreviewed", shown="full", why=match.why)
    return f"\n{memory.id} ({', '.join(notes)})\n{_quoted(memory.content.splitlines())}", item


def title_entry(match: Match, standing: Standing) -> Entry:
    notes = [note for note in (match.layer, standing) if note not in ("card", "issue", "settled", "unreviewed")]
    item = BriefItem(kind=match.layer, path=match.key, rev=match.rev, standing=standing, shown="title", why=match.why)
    return f"- {match.key} ({', '.join(notes)})\n" if notes else f"- {match.key}\n", item


def inbox_entry(news: InboxItem) -> Entry:
    about = f"{news.path}: " if news.layer == "work" else ""
    item = BriefItem(kind="inbox", id=str(news.id), standing="unreviewed", shown="title", why="unread")
    return f"- {about}{shorten(news.subject, 200)} ({news.by})\n", item


def _quoted(lines: Sequence[str]) -> str:
    return "".join(f"> {line}".rstrip() + "\n" for line in lines)
