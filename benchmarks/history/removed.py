"""Whether a request to add a removed function names its commit, and whether ordinary edits bring nothing.

Functions are found by a pattern for each language, which the product does not have.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from benchmarks.history.cases import Row, Scratch, shuffled
from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.base.history.removals import Removals

_SCRIPT = r"\s*(?:export )?(?:(?:async )?function (\w+)|const (\w+) = (?:async )?\(.*=>)"
_FUNCTIONS = {
    ".py": r"\s*(?:async )?def (\w+)",
    ".rb": r"\s*def (\w+)",
    ".go": r"func (?:\(.*?\) )?(\w+)",
    ".rs": r"\s*(?:pub\S* )?(?:async )?fn (\w+)",
    ".c": r"\w[\w *]*[ *](\w+)\([^;]*$",
    ".js": _SCRIPT,
    ".ts": _SCRIPT,
    ".tsx": _SCRIPT,
}
_RECENT_COMMITS = 1000


def measure(scratch: Scratch, cases: int) -> list[Row]:
    git = scratch.git
    commits = git.run("rev-list", "--no-merges", "--min-parents=1", scratch.tip).split()
    indexing = Row("The history is indexed")
    with indexing.timed():
        indexing.count(Removals(git, scratch.cache).catch_up(), "")
    named = Row('"Add NAME()" names the commit that removed it')
    for commit, name in islice(_removed_functions(scratch, shuffled(commits)), cases):
        with named.timed():
            found = Removals(git, scratch.cache).named_in(f"Add {name}()", is_prompt=True)
        named.count(any(each.commit.id == commit for each in found), f"{commit[:12]} {name}")
    quiet = Row("A later commit's new lines name nothing that was removed")
    for commit, file, text in islice(_additions(git, shuffled(commits[:_RECENT_COMMITS])), cases):
        with quiet.timed():
            found = Removals(git, scratch.cache, at=f"{commit}~").named_in(text, is_prompt=False, file=file)
        quiet.count(not found, f"{commit[:12]} {file} {[each.name for each in found]}")
    return [indexing, named, quiet]


def _removed_functions(scratch: Scratch, commits: list[str]) -> Iterator[tuple[str, str]]:
    """Yield at most one for each commit. No file of its language has the name after the commit, or today."""
    for commit in commits:
        functions = [
            (found[found.lastindex or 0], suffix)
            for file, lines in _changed_lines(scratch.git, commit, "-")
            if (suffix := PurePosixPath(file).suffix) in _FUNCTIONS
            for line in lines
            if (found := re.match(_FUNCTIONS[suffix], line))
        ]
        for name, suffix in shuffled(functions)[:3]:
            if scratch.git.ask("grep", "-qwF", name, commit, scratch.tip, "--", f"*{suffix}") is None:
                yield commit, name
                break


def _additions(git: Git, commits: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield all that each commit added to one of its files of code."""
    for commit in commits:
        files = [each for each in _changed_lines(git, commit, "+") if PurePosixPath(each[0]).suffix in _FUNCTIONS]
        for file, lines in shuffled(files)[:1]:
            yield commit, file, "\n".join(lines)


def _changed_lines(git: Git, commit: str, sign: str) -> Iterator[tuple[str, list[str]]]:
    patch = git.attempt("diff-tree", "-r", "-p", "-U0", *PLAIN_DIFF, commit).stdout.decode(errors="replace")
    for part in patch.split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        if lines := [line[1:] for line in hunks.split("\n") if line.startswith(sign)]:
            yield header.partition("\n")[0].rpartition(" b/")[2], lines
