"""Build the brief that an agent is given at the start of a context, in a work or outside any.

A brief is Markdown that tells the agent what the team knows, within a token budget. A work is a task with a goal, and
may be part of larger works, its ancestors.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from memorytalk.base.quotes import inline
from memorytalk.base.text import tokens_in
from memorytalk.base.values.recall import Brief
from memorytalk.base.values.works import InboxItem, Work
from memorytalk.knowledge.briefing import selection
from memorytalk.knowledge.briefing.explanations import Explanations
from memorytalk.knowledge.briefing.instructions import Instructions
from memorytalk.knowledge.briefing.lines import goal_heading, inbox_entry, results_of
from memorytalk.knowledge.briefing.material import MOST_MISSES, NOTICE, BriefMaterial, Given, entries_within, left_out
from memorytalk.knowledge.briefing.selection import Audience, Candidates
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.budget import BriefSection
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds import Kinds
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.kinds.metas import gist_of, title_entry
from memorytalk.knowledge.recall.ranker import Retriever
from memorytalk.works.inbox import Inbox
from memorytalk.works.projects import Projects
from memorytalk.works.tree import Works

_NEAREST_ANCESTORS = 3
# In a smaller budget, `NOTICE` would take the room of the items that it introduces.
_LEAST_BUDGET_FOR_NOTICE = 100


@dataclass(frozen=True)
class StartBriefs:
    _material: BriefMaterial
    _explanations: Explanations
    _retriever: Retriever
    _kinds: Kinds
    _metas: Metas
    _works: Works
    _inbox: Inbox
    _projects: Projects
    _instructions: Instructions
    _default_budget: int

    def for_work(
        self,
        work: Work,
        audience: Audience,
        *,
        query: str = "",
        given: Given = (),
        budget: int | None = None,
        explain: bool = False,
    ) -> Brief:
        """Build the brief for an agent in a work. It begins with the goal, which is also the query if none is given."""
        budget = budget or self._default_budget
        ancestors = self._works.ancestors(work)
        audience = replace(audience, work=work.id, projects=self._projects.of_work(work, ancestors))
        # The second query has the nearest ancestors' goals, and the work's own if that is not the first query.
        other_works = [work, *ancestors[:_NEAREST_ANCESTORS]] if query else ancestors[:_NEAREST_ANCESTORS]
        queries = [query or work.goal, " ".join(each.goal for each in other_works)]
        candidates = self._overview(queries, audience, budget)
        unread = self._inbox.items(work.id, unread=True, limit=entries_within(budget))
        head = goal_heading(work, ancestors, budget)
        head += results_of([self._works.get(each) for each in work.after], budget)
        brief = self._compose(head, candidates, audience, given, budget, unread, self._inbox.count_unread(work.id))
        wanted = selection.distinct(candidates.cards, candidates.notes, candidates.memories)
        return self._explanations.explained(brief, wanted, queries[0], audience) if explain else brief

    def for_projects(self, audience: Audience, *, query: str = "", given: Given = (), budget: int) -> Brief:
        """Build the brief for an agent outside any work."""
        heading = f"# Team memory{' for ' if audience.projects else ''}{inline(', '.join(audience.projects))}\n"
        return self._compose(heading, self._overview([query], audience, budget), audience, given, budget)

    def _overview(self, queries: Sequence[str], audience: Audience, budget: int) -> Candidates:
        scope = self._material.scope(audience)
        questions = list(map(self._material.question, queries))
        found = self._retriever.query(
            lambda r: selection.overview(r, questions, scope, entries_within(budget), audience.work)
        )
        return replace(found, passages=self._material.passages_for(questions[0], audience))

    def _compose(
        self,
        head: str,
        candidates: Candidates,
        audience: Audience,
        given: Given,
        budget: int,
        unread: Sequence[InboxItem] = (),
        unread_count: int = 0,
    ) -> Brief:
        """Fit the candidates into the budget, giving each section a share of it, and count what was left out."""
        totals = {"card": candidates.card_count, "note": len(candidates.notes), "memory": len(candidates.memories)}
        totals |= {
            "open issue": candidates.issue_count,
            "inbox item": unread_count,
            "warning": len(candidates.warnings),
        }
        totals["passage"] = len(candidates.passages)
        instruction_tokens = (budget - tokens_in(head)) // 2
        instructions = self._instructions.for_prompt(
            candidates.question, audience, given, room=instruction_tokens, with_general=True
        )
        head += instructions.text
        if any(totals.values()) and budget >= _LEAST_BUDGET_FOR_NOTICE:
            head += f"\n{NOTICE}"
        room = budget - tokens_in(head) - tokens_in(left_out(totals))
        headings = (
            "Notes",
            *(kind.section for kind in (self._kinds.metas, self._kinds.positions, self._kinds.memories)),
            self._kinds.passages.section,
            "Other cards, by title",
            "Open issues",
            "Unread inbox",
        )
        sections = [BriefSection(name) for name in headings]
        notes, cards, warnings, memories, passages, titles, issues, inbox = sections

        def fill(section: BriefSection, entries: Iterable[Entry], *, share: float, misses: int = 0) -> None:
            """Add entries to a section, skipping those that do not fit, until more than `misses` have been skipped.

            The section may take the fraction `share` of the room. The first card and pinned cards may exceed that
            share.
            """
            free_tokens = room - sum(other.tokens for other in sections if other is not section)
            for text, item in entries:
                may_exceed_share = section is cards and (not section.items or item.why == "pinned")
                section_tokens = free_tokens if may_exceed_share else min(free_tokens, int(room * share))
                if not section.add(text, item, room=section_tokens):
                    misses -= 1
                if misses < 0:
                    return

        # The short lists get their shares first, so that cards cannot crowd them out.
        trust = self._metas.trust()
        fill(inbox, map(inbox_entry, unread), share=0.2)
        fill(warnings, self._material.in_full(candidates.warnings, audience), share=0.25, misses=MOST_MISSES)
        fill(notes, self._material.in_full(candidates.notes, audience), share=0.25, misses=MOST_MISSES)
        fill(issues, (title_entry(match, "unreviewed") for match in candidates.issues), share=0.15)
        card_entries = self._material.in_full(
            candidates.cards, audience, abridged_for=candidates.question.text, room=room
        )
        fill(cards, card_entries, share=0.5 if candidates.memories else 0.65, misses=MOST_MISSES)
        fill(
            memories,
            self._material.in_full(candidates.memories, audience),
            share=0.25 if candidates.card_count else 1,
            misses=MOST_MISSES,
        )
        fill(
            passages,
            candidates.passages,
            share=0.35 if candidates.card_count > len(cards.items) else 1,
            misses=MOST_MISSES,
        )
        shown = {(item.kind, item.path) for item in cards.items}
        other_cards = (match for match in candidates.catalogue if (match.layer, match.key) not in shown)
        fill(titles, self._by_title(list(other_cards), trust), share=1)

        # These counts are in the order of `totals`.
        shown_counts = [
            len(cards.items) + len(titles.items),
            *(len(s.items) for s in (notes, memories, issues, inbox, warnings, passages)),
        ]
        omitted = {name: total - count for (name, total), count in zip(totals.items(), shown_counts, strict=True)}
        empty_notice = (
            "" if any(totals.values()) or instructions.items else "\nNothing in the team's memory bears on this yet.\n"
        )
        text = head + "".join(section.text for section in sections) + left_out(omitted) + empty_notice
        return self._material.finish(text, [instructions, *sections], omitted=sum(omitted.values()))

    def _by_title(self, matches: Sequence[Match], trust: Trust) -> Iterator[Entry]:
        cards_with_issue = self._metas.catalog.with_issue([match.key for match in matches])
        for match in matches:
            gist = gist_of(self._metas, match.key) if match.layer == "card" and match.key in cards_with_issue else ""
            yield title_entry(match, trust.of(Address(match.layer, match.key)), gist)
