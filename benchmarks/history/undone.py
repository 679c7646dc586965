"""Edits that undo a fix, and ordinary edits that must bring nothing.

A fix is a commit whose subject has the word "fix", or whose message closes a numbered issue and is no feature. That is
how people label them. An ordinary commit has neither sign and is no revert. Each case is one hunk of one commit, with
git's three lines of context, in a file that is not a document or a lock file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from benchmarks.history.cases import Row, Scratch, shuffled
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.base.history.undone import undone_fixes

_RECENT_COMMITS, _MOST_FILES = 3000, 10
_FIX = re.compile(r"\A.*(\bfix(e[sd])?\b|修复)|\A(?!feat|add)(?s:.*)^fixes:? \S*\d", re.IGNORECASE | re.MULTILINE)
_NOT_CODE = re.compile(r"\.(md|mdx|rst|txt|lock|sum|svg|snap|ipynb)$|-lock\.|(^|/)[A-Z-]+$")


@dataclass(frozen=True)
class Case:
    commit: str
    path: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.commit[:12]} {self.path}"


def measure(scratch: Scratch, cases: int) -> list[Row]:
    listed = scratch.git.output("log", "--no-merges", "-z", f"-{_RECENT_COMMITS}", "--format=%H%B", scratch.tip)
    messages = {
        each[: len(scratch.tip)]: each[len(scratch.tip) :] for each in listed.decode(errors="replace").split("\0")
    }
    messages.pop("")
    fixes = [commit for commit, message in messages.items() if _FIX.search(message)]
    others = [commit for commit in messages if commit not in fixes and not messages[commit].startswith("Revert")]

    today = Row("A fix's hunk is reversed in today's code, and the commit is named")
    for case in islice((each for each in _cases(scratch, fixes) if _still_stands(scratch, each)), cases):
        today.count(case.commit in _named(scratch, case.path, case.after, case.before, today), str(case))
    bare = Row("The same, with only the changed lines, whatever has become of those around them")
    for case in islice((each for each in _cases(scratch, fixes, context=0) if _still_stands(scratch, each)), cases):
        bare.count(case.commit in _named(scratch, case.path, case.after, case.before, bare), str(case))
    then = Row("A fix's hunk is reversed right after the fix, and the commit is named")
    for case in islice(_cases(scratch, fixes), cases):
        scratch.go_to(case.commit)
        then.count(case.commit in _named(scratch, case.path, case.after, case.before, then), str(case))
    quiet = Row("A hunk of an ordinary commit brings nothing")
    for case in islice(_cases(scratch, others), cases):
        scratch.go_to(f"{case.commit}^")
        named = _named(scratch, case.path, case.before, case.after, quiet)
        quiet.count(not named, f"{case} names {' '.join(commit[:12] for commit in named)}")
    return [today, bare, then, quiet]


def _cases(scratch: Scratch, commits: list[str], context: int = 3) -> Iterator[Case]:
    """Yield one hunk of each commit that has any, and is not a sweep over many files."""
    for commit in shuffled(commits):
        changes = scratch.git.changes(commit)
        paths = [
            each.path for each in changes if each.status == "M" and each.is_file and not _NOT_CODE.search(each.path)
        ]
        if not paths or len(changes) > _MOST_FILES:
            continue
        path = shuffled(paths)[0]
        patch = scratch.git.attempt("diff-tree", "-p", f"-U{context}", *PLAIN_DIFF, commit, "--", f":(literal){path}")
        for hunk in shuffled(patch.stdout.decode(errors="replace").split("\n@@ ")[1:])[:1]:
            lines = hunk.split("\n")[1:]
            before, after = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "-+")
            yield Case(commit, path, before, after)


def _still_stands(scratch: Scratch, case: Case) -> bool:
    file = scratch.git.folder / case.path
    return file.is_file() and file.read_text(errors="replace").count(case.after) == 1


def _named(scratch: Scratch, path: str, old: str, new: str, row: Row) -> list[str]:
    with row.timed():
        return [finding.commit.id for finding in undone_fixes(scratch.git, path, old, new)]
