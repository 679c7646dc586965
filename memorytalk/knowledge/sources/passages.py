"""Read the sources' index: choose passages for an agent, search the sources, and return one in full.

Sources are a project's documents, commits and past conversations, and a passage is the part of a source that is quoted.
"""

import json
import posixpath
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from memorytalk.agents import known_agents
from memorytalk.base.outline import outline_of
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.base.values.recall import BriefItem
from memorytalk.base.values.sources import SourceText
from memorytalk.errors import NotFound
from memorytalk.knowledge.index import Index, cursor_of
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Entry
from memorytalk.knowledge.recall.ranker import Question, Ranker
from memorytalk.knowledge.recall.relevance import ACROSS_SCRIPTS_THRESHOLD
from memorytalk.knowledge.recall.scope import CHATS, COMMITS, CONVERSATIONS, DOCUMENTS, RECORDS, REFERENCE, Scope
from memorytalk.knowledge.recall.vectors import Vectors
from memorytalk.knowledge.sources import passage_view, selection
from memorytalk.knowledge.sources.chats import ChatIndexer
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.exchange_ids import exchange_id, parse_exchange_id, whole_source
from memorytalk.knowledge.sources.finder import SourceFinder
from memorytalk.knowledge.sources.graph import RecordGraph
from memorytalk.knowledge.sources.removed_code import RemovedCode
from memorytalk.knowledge.sources.silence import Matter, Silencer
from memorytalk.knowledge.sources.store import stored_exchanges
from memorytalk.works.projects import Projects
from memorytalk.works.trace.withheld import Withheld

# This matches the `@path` with which an agent's instruction file imports another.
_IMPORT = re.compile(r"(?:^|\s)@(?:\./)?([\w./-]+\w)")
# Choosing is repeated whenever it picks an exchange that must be silenced, but is done at most this many times.
_MOST_CHOICES = 8
# In a search, the scores of reference material and of all other sources are multiplied by these weights.
_REFERENCE_WEIGHT, _OTHER_WEIGHT = 0.7, 0.99


@dataclass(frozen=True, kw_only=True)
class SourceAccess:
    """This describes who is reading, which decides which sources they may be given."""

    # If this is empty, all projects are included.
    projects: tuple[str, ...] = ()
    # This user's private conversations are included.
    user: str | None = None
    sees_conversations: bool = True
    work: str | None = None
    agent: str = ""
    conversation: str | None = None


class Passages:
    """Briefs, searches and corrections read a project's sources through this class."""

    def __init__(
        self,
        index: Index,
        vectors: Vectors,
        chats: ChatIndexer,
        choices: Choices,
        projects: Projects,
        withheld: Withheld,
        silencer: Silencer,
        removed: RemovedCode,
    ) -> None:
        self._index, self._vectors, self._chats, self._choices = index, vectors, chats, choices
        self._projects, self._withheld, self._silencer = projects, withheld, silencer
        self._removed = removed
        # Finders are cached, because a turn asks about the same prompt for each file that it touches.
        self._finders = lru_cache(maxsize=32)(self._new_finder)

    def for_prompt(self, question: Question, reader: SourceAccess, *, is_follow_up: bool = False) -> list[Entry]:
        return self._chosen(question, reader, partial(selection.for_prompt, is_follow_up=is_follow_up))

    def weaker(self, question: Question, reader: SourceAccess) -> list[Entry]:
        """Return one-line entries for the best matches, whether or not they are good enough to give to an agent."""
        return self._chosen(question, reader, selection.weaker)

    def are_linked(self, files: Collection[str]) -> bool:
        """Return whether any source is linked to these files. This is a quick first check, since few files have any."""
        sql = """SELECT 1 FROM json_each(?1) CROSS JOIN links ON target = value AND role = 'file'
                 UNION ALL SELECT 1 FROM json_each(?1) CROSS JOIN sources ON name = value AND kind = 'code' LIMIT 1"""
        return bool(self._index.read(lambda db: db.execute(sql, [json.dumps(list(files))]).fetchone()))

    def at_files(self, files: Sequence[str], question: Question, reader: SourceAccess, told: Set[str]) -> list[Entry]:
        """Return the passages that are linked to these files. `told` has the ids of the sources already given."""
        project = self._projects.present_name(reader.projects[0])
        return self._chosen(question, reader, partial(selection.at_files, project=project, files=files, told=told))

    def search(self, question: Question, viewer: str | None, limit: int) -> list[tuple[Match, str]]:
        """Return matches with their texts.

        Origin files and conversations are left out, since the main index finds them.
        """

        def find(db: sqlite3.Connection) -> list[tuple[Match, str]]:
            ranker, graph, scope = Ranker(db, self._vectors), RecordGraph(db), Scope((), viewer=viewer)
            groups = ([CHATS], [RECORDS], [DOCUMENTS, REFERENCE], [COMMITS])
            ranked = (ranker.ranked(question, replace(scope, layers=layers), limit) for layers in groups)
            # An origin file belongs to no project, so its key starts with ":".
            matches = [
                # Each group is scored against its own best match, so discount by rank to interleave the groups.
                replace(
                    match,
                    score=match.score
                    / (1 + place / 10)
                    * (_OTHER_WEIGHT if match.layer != REFERENCE else _REFERENCE_WEIGHT),
                )
                for found in ranked
                for place, match in enumerate(found)
                if (match.words or match.meaning >= ACROSS_SCRIPTS_THRESHOLD) and not match.key.startswith(":")
            ]
            best = sorted(matches, key=lambda match: -match.score)[:limit]
            return [(replace(match, status=graph.standing(graph.row(match.id))), ranker.text(match)) for match in best]

        self._chats.catch_up()
        return self._index.read(find)

    def read(self, source: str, reader: SourceAccess) -> SourceText:
        project, colon, name = whole_source(source).partition(":")
        scope = self._scope(replace(reader, projects=()))

        def look_up(db: sqlite3.Connection) -> SourceText | None:
            row = RecordGraph(db).named(self._projects.present_name(project), name) if colon else None
            if not (row and Ranker(db, self._vectors).among([row["document"]], scope)):
                return None
            exchange = parse_exchange_id(source)
            return _exchange_of(db, row, exchange.rounds) if exchange else _text_of(db, row)

        if (found := self._index.read(look_up)) is None:
            raise NotFound(
                Phrase("source.not_found", "There is no source {!r}.", shorten(source)),
                hint="Find it with `memory.talk search`.",
            )
        self._withhold_if_private(found.owner, found.text, reader)
        return found

    def corrections(self, given: Sequence[BriefItem]) -> Iterator[Entry]:
        """Yield corrections for the given passages whose documents have since been changed, replaced or deleted."""
        # An item's id is a hash and a heading. Of the items for one source and heading, only the latest counts.
        for item in {(item.path, (item.id or "").partition(" ")[2]): item for item in given if item.id}.values():
            current_text, is_learned = self._index.read(partial(_state_of, item.path or ""))
            # While its project is being read again, a document's absence means nothing.
            if (current_text or is_learned) and (correction := passage_view.correction_for(item, current_text)):
                yield correction

    def blocks_of(self, source: str) -> list[str]:
        """Return the paragraphs of a source, or none if it is not indexed."""
        found, _ = self._index.read(partial(_state_of, whole_source(source)))
        return (
            [block for section in outline_of(found.text, source).sections for block in section.prose] if found else []
        )

    def _chosen(
        self, question: Question, reader: SourceAccess, choose: Callable[[SourceFinder], Iterable[selection.Passage]]
    ) -> list[Entry]:
        """Run `choose`, and render the passages that it returns.

        Occasionally it picks an exchange (a prompt with its replies) that is muted or out of date. That exchange is
        then excluded, or "silenced", and `choose` is run again.
        """
        scope = self._scope(reader)
        muted = frozenset(self._choices.muted())
        silenced = frozenset[int]()

        def find(db: sqlite3.Connection) -> list[tuple[selection.Passage, passage_view.PassageView, Matter | None]]:
            finder = self._finders(db, db.total_changes, question, reader, scope, muted, silenced)
            return [(each, passage_view.view_of(each, finder), _matter(each, finder)) for each in choose(finder)]

        for _ in range(_MOST_CHOICES):
            chosen = self._index.read(find)
            matters = [matter for *_, matter in chosen if matter]
            if not (to_silence := self._silencer.rounds_in(matters, muted, reader.user)):
                break
            silenced |= to_silence
        else:
            # The last choice still has silenced exchanges, so give no conversation at all.
            chosen = [(passage, view, matter) for passage, view, matter in chosen if not matter]
        for passage, _, matter in chosen:
            title = shorten(matter.core[0].asked, passage_view.TITLE_CHARACTERS) if matter else ""
            # `_withhold_if_private` expects lines of the form "Speaker: words", so a bare title gets an empty speaker.
            given_text = passage.excerpt.text if passage.excerpt else f": {title}"
            self._withhold_if_private(passage.found.match.owner, given_text, reader)
        return [passage_view.entry_for(view, self._removed.in_passage(view), question.text) for _, view, _ in chosen]

    def _scope(self, reader: SourceAccess) -> Scope:
        # A turn that began before a rename still goes by the old name.
        projects = tuple(map(self._projects.present_name, reader.projects))
        layers: tuple[str, ...] = (RECORDS, DOCUMENTS, REFERENCE, COMMITS)
        if reader.sees_conversations:
            layers += (CONVERSATIONS,)
        hidden = tuple(self._projects.folders_hidden_from(projects)) if projects else ()
        return Scope(layers, projects=projects, hidden_folders=hidden, viewer=reader.user)

    def _new_finder(
        self,
        db: sqlite3.Connection,
        _changes: int,
        question: Question,
        reader: SourceAccess,
        scope: Scope,
        muted: Set[str],
        silenced: Set[int],
    ) -> SourceFinder:
        """Create a finder. `_changes` is there only as part of the cache key, so that a write invalidates the cache."""
        excluded_keys = _loaded_by(reader.agent, scope.projects, db).union(muted)

        def admits(row: Any) -> bool:
            is_current_conversation = row["name"].startswith(f"conversation {reader.conversation} ")
            # `is_told` is false for a source that is indexed only for its links, and is never given to an agent.
            return (
                bool(row["is_told"])
                and excluded_keys.isdisjoint((row["key"], row["version"]))
                and not is_current_conversation
            )

        return SourceFinder(Ranker(db, self._vectors), question, scope, admits, silenced)

    def _withhold_if_private(self, owner: str | None, text: str, reader: SourceAccess) -> None:
        """Have a private conversation's words masked in the record of the reader's work, which the team can read."""
        if owner is not None and reader.work:
            self._withheld.add(reader.work, [line.partition(": ")[2] for line in text.splitlines()])


def _matter(passage: selection.Passage, finder: SourceFinder) -> Matter | None:
    found = passage.found
    if found.match.layer != CONVERSATIONS:
        return None
    project, _, name = found.row["key"].partition(":")
    return Matter(project, name, finder.matter(found), finder.core(found), finder.excerpt(found).text)


def _loaded_by(agent: str, projects: Collection[str], db: sqlite3.Connection) -> set[str]:
    """Return the source ids of the files that an agent loads by itself, such as `CLAUDE.md`, and of their imports.

    The agent already has these files, so they are never quoted to it. Their versions are in the result too, so that
    identical copies are recognised.
    """
    files = known_agents()[agent].instruction_files if agent in known_agents() else ()
    loaded = [f"{project}:{file}" for project in projects for file in files]
    versions = set()
    # `loaded` grows during the loop, so that imports of imports are followed too.
    for source in loaded:
        sql = "SELECT text, version FROM sources JOIN texts ON texts.id = document WHERE project = ? AND name = ?"
        project, _, name = source.partition(":")
        for text, version in db.execute(sql, [project, name]).fetchall():
            versions.add(version)
            imported = (
                f"{project}:{posixpath.normpath(posixpath.join(name, '..', each))}" for each in _IMPORT.findall(text)
            )
            loaded += [each for each in imported if each not in loaded]
    return {*loaded, *versions}


def _state_of(source: str, db: sqlite3.Connection) -> tuple[SourceText | None, bool]:
    """Return a source if it is indexed, and whether its project has been learned."""
    project, _, name = source.partition(":")
    row = RecordGraph(db).named(project, name)
    text = _text_of(db, row) if row else None
    return text, cursor_of(db, project) is not None


def _exchange_of(db: sqlite3.Connection, row: Any, rounds: range) -> SourceText | None:
    """Return a conversation's `SourceText` narrowed to the exchanges that begin in `rounds`, or None if none does."""
    whole = _text_of(db, row)
    if not (exchanges := [each for each in stored_exchanges(db, row["id"], whole.text) if each.round in rounds]):
        return None
    return replace(
        whole,
        id=exchange_id(whole.id, rounds[0], rounds[-1]),
        title=shorten(exchanges[0].asked, passage_view.TITLE_CHARACTERS) or whole.title,
        date=exchanges[-1].time,
        exchange="\n".join(line for each in exchanges for line in each.lines),
    )


def _text_of(db: sqlite3.Connection, row: Any) -> SourceText:
    graph = RecordGraph(db)
    (text,) = db.execute("SELECT text FROM texts WHERE id = ?", [row["document"]]).fetchone()
    copied_columns = {column: row[column] for column in ("kind", "title", "version", "owner")}
    return SourceText(
        id=row["key"],
        text=text,
        standing=graph.standing(row),
        date=graph.date(row),
        files=graph.targets(row),
        **copied_columns,
    )
