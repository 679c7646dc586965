"""Find the identifiers and paths in a passage or a query that a project's code no longer has."""

import logging
import re
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from memorytalk.base.history.commits import offline
from memorytalk.base.history.names import names_in_prose, paths_in
from memorytalk.base.history.removals import FEW_COMMITS, Removals
from memorytalk.base.sources.exclusions import Exclusions
from memorytalk.base.text_comparison import sentences
from memorytalk.base.values.history import CommitNote, HistoryFinding
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.index import Index
from memorytalk.knowledge.recall.ranker import Ranker
from memorytalk.knowledge.recall.scope import COMMITS, Scope
from memorytalk.knowledge.recall.vectors import Vectors
from memorytalk.knowledge.sources.choices import Choices
from memorytalk.knowledge.sources.graph import RecordGraph
from memorytalk.knowledge.sources.passage_view import PassageView
from memorytalk.knowledge.sources.repositories import progress_of
from memorytalk.works.projects import Projects

log = logging.getLogger(__name__)

_UNREADABLE = (MemoryTalkError, OSError, sqlite3.Error, subprocess.CalledProcessError)
# These limit one git command, and a query's wait for the history to be indexed.
_GIT_SECONDS, _WAIT_SECONDS = 20, 20
# When guessing from commit messages, at most this many names are looked up, each in this many messages.
_MOST_NAMES, _MOST_MESSAGES = 8, 30
_SPEAKS_OF_REMOVAL = re.compile(
    r"\b((was|were|been|be|is|are|we|now) (remov|delet|dropp|renam|replac)ed|no longer|formerly|used to be)\b"
    r"|已[经被]?(删除|移除|废弃|改名|重命名)|不再",
    re.IGNORECASE,
)
# This matches a message that removes a name altogether, and not only a call of it or a copy in one place.
_REMOVES = (
    r"(?:\b(?:remove|delete|drop)(?:s|d|ped)? +"
    r"(?:(?:the|unused|dead|old|broken|deprecated|function|method|class|file) +)*"
    r"|(?:删除|移除|删掉|去掉)了?(?:函数|方法|文件)? *)`?{name}(?:\(\))?`?"
    r"(?![\w(`]| (?:from|in|calls?|usages?|tests?|docs?)\b| *[的中里])"
)


class RemovedCode:
    """This class looks names up in an index of a clone's git history or, failing that, in commit messages."""

    def __init__(
        self, index: Index, vectors: Vectors, choices: Choices, projects: Projects, cache_folder: Path
    ) -> None:
        self._index, self._vectors, self._choices, self._projects = index, vectors, choices, projects
        self._cache_folder = cache_folder
        self._at_commit = lru_cache(maxsize=64)(self._new_removals)

    def catch_up(self) -> None:
        """Index the git history of each project whose documents and commits are already indexed.

        Other projects are skipped for now, so as not to slow down the indexing of their documents and commits.
        """
        for project in self._projects.all():
            try:
                if removals := self._as_learned(project.name):
                    removals.catch_up()
            except _UNREADABLE as error:
                log.warning("The history of %s could not be indexed: %s", project.name, error)

    def in_query(self, project: str, query: str, checkout: Path | None) -> list[HistoryFinding]:
        """Return the query's names that were removed in `checkout`, or else on the default branch.

        This waits a limited time for the history to be indexed.
        """

        def removals() -> Removals | None:
            found = (
                Removals(offline(checkout, _GIT_SECONDS), self._cache_folder) if checkout else self._as_learned(project)
            )
            return found if found and found.catch_up(deadline=time.monotonic() + _WAIT_SECONDS) else None

        return self._named_in(project, query, removals)

    def in_passage(self, view: PassageView) -> list[HistoryFinding]:
        """Return the names in a passage that have been removed or renamed in the code.

        Sentences that themselves speak of a removal are ignored. If the passage is a commit message, only removals by
        later commits count.
        """

        def removals() -> Removals | None:
            learned = self._as_learned(view.project)
            return learned if learned and learned.catch_up(at_most=FEW_COMMITS) else None

        all_sentences = (each for line in view.text.splitlines() for each in sentences(line))
        text = "\n".join(each for each in all_sentences if not _SPEAKS_OF_REMOVAL.search(each))
        found = self._named_in(view.project, text, removals)
        if view.layer != COMMITS:
            return found
        return [each for each in found if each.commit.id != view.item.rev and each.commit.date >= view.date]

    def _named_in(self, project: str, text: str, find_removals: Callable[[], Removals | None]) -> list[HistoryFinding]:
        names = [*names_in_prose(text), *paths_in(text)]
        if not (project and names and (choice := self._choices.of(project)).enabled):
            return []
        try:
            removals = find_removals()
            found = removals.named_in(text, is_prompt=True) if removals else None
        except _UNREADABLE as error:
            log.warning("The history of %s could not be looked up: %s", project, error)
            self._at_commit.cache_clear()  # The clone may have moved.
            found = None
        # None means that the history could not be consulted. An empty list means that nothing was removed.
        if found is None:
            found = self._index.read(lambda db: list(self._by_messages(project, names[:_MOST_NAMES], db)))
        exclusions = Exclusions(choice.exclude)
        return [each for each in found if not any(map(exclusions.has_file, filter(None, (each.file, each.new_name))))]

    def _by_messages(self, project: str, names: list[str], db: sqlite3.Connection) -> Iterator[HistoryFinding]:
        """Guess removals from commit messages, for when there is no clone or no history index yet.

        A name counts as removed if the latest commit that mentions the name claims to remove it.
        """
        ranker, graph = Ranker(db, self._vectors), RecordGraph(db)
        for name in names:
            word = re.compile(rf"\b{re.escape(name)}\b", re.ASCII)
            matches = ranker.by_words(name, Scope([COMMITS], projects=[project]), _MOST_MESSAGES)
            if mentions := [(graph.row(each.id), text) for each in matches if word.search(text := ranker.text(each))]:
                row, text = max(mentions, key=lambda each: each[0]["id"])
                claims_removal = re.search(_REMOVES.format(name=re.escape(name)), text, re.IGNORECASE | re.ASCII)
                if claims_removal and graph.standing(row) == "documented":
                    subject, _, reason = text.partition("\n")
                    note = CommitNote(id=row["version"], subject=subject, reason=reason, author="", date=row["date"])
                    yield HistoryFinding(kind="removed", commit=note, file="", name=name)

    def _as_learned(self, project: str) -> Removals | None:
        """Return the project's removals as of the last indexed commit, or None without such a commit or a clone."""
        tip = self._index.read(partial(progress_of, project)).tip
        return self._at_commit(project, tip.commit, tuple(self._projects.clones().get(project, ()))) if tip else None

    def _new_removals(self, project: str, commit: str, _known_clones: tuple[str, ...]) -> Removals | None:
        """Open the history in a clone that has the commit. `_known_clones` is there only as part of the cache key."""
        clones = (offline(folder, _GIT_SECONDS) for folder in self._projects.clones_of(project))
        return next((Removals(git, self._cache_folder, at=commit) for git in clones if git.commit_at(commit)), None)
