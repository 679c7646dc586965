"""How each kind of thing is written in a brief. Text is quoted, so that none can pass for a heading."""

from collections.abc import Sequence

from memorytalk.metas.paths import Address
from memorytalk.metas.store import Metas
from memorytalk.models.memories import Memory
from memorytalk.models.recall import BriefItem
from memorytalk.models.standing import Standing
from memorytalk.models.works import InboxItem, Work
from memorytalk.quoting import inline, quoted
from memorytalk.recall.budget import clipped, tokens_in
from memorytalk.recall.finder import Match
from memorytalk.recall.standings import Trust
from memorytalk.text import shorten

Entry = tuple[str, BriefItem]
_MOST_RIVALS = 3


def goal_heading(work: Work, ancestors: Sequence[Work], budget: int) -> str:
    text = f"# Goal: {clipped(inline(work.goal), budget // 5)}\n"
    lines = [f"Work {work.id}\n", *(f"Part of: {clipped(inline(a.goal), budget // 20)}\n" for a in ancestors)]
    for line in lines:
        if tokens_in(text + line) <= budget * 0.4:
            text += line
    return text


def card_text(metas: Metas, address: Address, trust: Trust) -> str:
    """With its standing: a disputed card shows both positions, and a stale one the files that changed."""
    layer, files = metas.layers.known[address.layer], metas.repository.head.files(address)
    main = layer.read(layer.main_file or "", files.get(layer.main_file or "", ""))
    fields = {"context": main.fields.get("context")} if layer.builtin else main.fields
    lines = [f"{name}: {value}" for name, value in fields.items() if value is not None] + main.body.splitlines()
    standing = trust.of_card(address.path) if address.layer == "card" else "settled"
    notes = [layer.name, standing, *(["pinned"] if main.fields.get("pinned") is True else [])]
    text = f"\n### {inline(address.path)} ({', '.join(notes)})\n{_quoted(lines)}"
    if standing == "disputed":
        issue = Address("issue", main.fields.get("issue", address.path))
        positions = metas.positions(issue, metas.repository.head.files(issue))
        rivals = [position for position in positions if position.claim.strip() != main.body.strip()]
        latest = sorted(rivals, key=lambda position: (len(position.id), position.id))[-_MOST_RIVALS:]
        claims = [f"{position.id}: {shorten(position.claim, 400)}" for position in latest]
        text += f"Not decided yet. Issue {inline(issue.path)} holds against it:\n{_quoted(claims)}"
    if address.layer == "card" and (changed := trust.stale.get(address.path)):
        names = inline(shorten(", ".join(changed), 200))
        text += f"Check it before you rely on it: {names} changed after it was written.\n"
    return text


def card_entry(metas: Metas, match: Match, trust: Trust) -> Entry:
    return card_text(metas, Address(match.layer, match.key), trust), _item(match, trust.of(match), path=match.key)


def memory_entry(memory: Memory, match: Match, standing: Standing) -> Entry:
    notes = [match.kind, standing, f"by {memory.owner}", memory.updated_at[:10]]
    notes += [f"disagrees with card {inline(memory.contradicts)}"] if memory.contradicts else []
    return f"\n{memory.id} ({', '.join(notes)})\n{_quoted(memory.content.splitlines())}", _item(
        match, standing, id=memory.id
    )


def dropped_entry(work: Work, match: Match) -> Entry:
    because = f"because: {shorten(work.reason, 600)}" if work.reason else "with no reason given"
    lines = [shorten(work.goal, 300), f"Tried and dropped, {because}"]
    return f"\n{work.id} (dropped on {(work.archived_at or '')[:10]})\n{_quoted(lines)}", _item(
        match, "dropped", id=work.id
    )


def lost_entry(metas: Metas, match: Match) -> Entry | None:
    """What was decided instead, and the arguments that the position lost on."""
    path, _, position_id = match.key.rpartition("#")
    files = metas.repository.head.files(Address("issue", path))
    decision = metas.layers.known["issue"].read("readme.md", files.get("readme.md", "")).fields.get("decision", {})
    positions = {position.id: position for position in metas.positions(Address("issue", path), files)}
    lost, won = positions.get(position_id), positions.get(decision.get("position"))
    if lost is None or won is None:  # The issue was reopened a moment ago.
        return None
    against = [argument.text for argument in lost.arguments if argument.stance == "against"]
    reasons = [*against[:3], lost.verdict, decision.get("verdict")]
    reasons += [] if against else [argument.text for argument in won.arguments if argument.stance == "for"][:2]
    lines = [f"Rejected: {shorten(lost.claim, 300)}", f"Decided instead: {shorten(won.claim, 300)}"]
    lines += [f"Because: {shorten(reason, 300)}" for reason in reasons if reason]
    heading = "\n### " + inline(f"{path} (issue, settled {decision.get('date', '')}") + ")\n"
    return heading + _quoted(lines), _item(match, "settled", path=path, id=position_id)


def title_entry(match: Match, standing: Standing) -> Entry:
    notes = [note for note in (match.layer, standing) if note not in ("card", "issue", "settled", "unreviewed")]
    item = BriefItem(kind=match.layer, path=match.key, rev=match.rev, standing=standing, shown="title", why=match.why)
    return f"- {inline(match.key)} ({', '.join(notes)})\n" if notes else f"- {inline(match.key)}\n", item


def inbox_entry(news: InboxItem) -> Entry:
    about = f"{news.path}: " if news.layer == "work" else ""
    item = BriefItem(kind="inbox", id=str(news.id), standing="unreviewed", shown="title", why="unread")
    return "- " + inline(f"{about}{shorten(news.subject, 200)} ({news.by})") + "\n", item


def _quoted(lines: Sequence[str]) -> str:
    return quoted("\n".join(lines)) + "\n" if lines else ""


def _item(match: Match, standing: Standing, *, path: str | None = None, id: str | None = None) -> BriefItem:
    kind = match.layer if match.kind == "meta" else match.kind
    return BriefItem(kind=kind, path=path, id=id, rev=match.rev, standing=standing, shown="full", why=match.why)
