"""`why FILE:LINE` names the commit that wrote the line.

The right answer comes from the patches of recent commits, and not from `git blame`. A case is a long line whose text,
spaces aside, one commit brought into the repository, and which each later commit that added it also removed. A line is
left out if its commit removed the same words, since one cannot then say whether it wrote them or re-wrapped them.
"""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from benchmarks.history.cases import Row, Scratch, shuffled
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.base.history.questions import CloneHistory

_RECENT_COMMITS, _LEAST_CHARACTERS, _MOST_CHARACTERS = 1500, 30, 160
_GENERATED = [f":!*{ending}" for ending in (".lock", ".sum", ".svg", ".json", ".jsonld", ".ipynb", "-lock.yaml")]


@dataclass(frozen=True)
class Case:
    commit: str
    path: str
    line: int


def measure(scratch: Scratch, cases: int) -> list[Row]:
    adders = _commits_by_line(scratch)
    moved = {text: commits for text, commits in adders.items() if len(commits) > 1}
    rows = [
        Row("`why` names the commit that wrote a line"),
        Row("The same, for a line that a later commit moved or re-indented"),
        Row("The same, after the line's file is re-wrapped and renamed"),
    ]
    chosen = list(islice(_cases(scratch, adders), cases))
    for row, some in ((rows[0], chosen), (rows[1], islice(_cases(scratch, moved), cases))):
        for case in some:
            _ask(scratch, case, row)
    for case in chosen:
        scratch.go_to(scratch.tip)
        _ask(scratch, _rewrapped(scratch, case), rows[2])
    return rows


def _ask(scratch: Scratch, case: Case, row: Row) -> None:
    with row.timed():
        blame = CloneHistory(scratch.git.folder).answer(target := f"{case.path}:{case.line}")
    named = blame.parts[0].commit.id if blame and blame.parts[0].commit else "nothing"
    row.count(named == case.commit, f"{target} is from {case.commit[:12]}, not {named[:12]}")


def _commits_by_line(scratch: Scratch) -> dict[str, list[str]]:
    """Return the commits that added each text which was written once and never taken out, oldest first."""
    commits = scratch.git.run(
        "rev-list", "--no-merges", "--reverse", "--topo-order", f"-{_RECENT_COMMITS}", scratch.tip
    )
    adders: defaultdict[str, list[str]] = defaultdict(list)
    unclear: set[str] = set()
    for commit in commits.split():
        lines = _patch(scratch, commit).split("\n")
        added, removed = (Counter(_squeezed(line[1:]) for line in lines if line[:1] == sign) for sign in "+-")
        for text in (each for each in added | removed if _LEAST_CHARACTERS <= len(each) <= _MOST_CHARACTERS):
            if (added[text], removed[text]) != (1, int(text in adders)):
                unclear.add(text)
            adders[text].append(commit)
    return {text: commits for text, commits in adders.items() if text not in unclear}


def _cases(scratch: Scratch, adders: dict[str, list[str]]) -> Iterator[Case]:
    """Yield one line of each commit, so that a large commit counts no more than a small one."""
    places = defaultdict(list)
    listed = scratch.git.output("grep", "-I", "-n", "-z", "--no-color", "--no-column", "-e", "", "--", *_GENERATED)
    for path, number, text in re.findall(r"([^\0\n]+)\0(\d+)\0(.*)", listed.decode(errors="replace")):
        if (text := _squeezed(text)) in adders:
            places[text].append((path, int(number)))
    texts_of = defaultdict(list)
    for text in (text for text, found in places.items() if len(found) == 1):
        texts_of[adders[text][0]].append(text)
    for commit in shuffled(list(texts_of)):
        text = shuffled(texts_of[commit])[0]
        if _words(text) not in _words("".join(re.findall(r"^-(.*)", _patch(scratch, commit), re.MULTILINE))):
            yield Case(commit, *places[text][0])


def _rewrapped(scratch: Scratch, case: Case) -> Case:
    """Commit the file under another name, with each line broken at 40 columns. The commit is in no ignore list."""
    file = scratch.git.folder / case.path
    lines = [
        textwrap.wrap(line, 40, break_long_words=False, break_on_hyphens=False, subsequent_indent="    ") or [""]
        for line in file.read_bytes().decode(errors="replace").split("\n")
    ]
    file.write_text("\n".join(part for parts in lines for part in parts), encoding="utf-8")
    scratch.git.run("mv", "--", case.path, path := f"{case.path}.wrapped")
    author = scratch.git.with_settings({"user.name": "Formatter", "user.email": "formatter@example.com"})
    author.run("commit", "--quiet", "--all", "--no-gpg-sign", "--message", "Tidy")
    return Case(case.commit, path, 1 + sum(map(len, lines[: case.line - 1])))


def _patch(scratch: Scratch, commit: str) -> str:
    """Return a commit's patch. In a partial clone, the patch ends at the first file that is missing."""
    found = scratch.git.attempt("diff-tree", "--root", "-p", "-U0", *PLAIN_DIFF, commit, "--", *_GENERATED)
    return found.stdout.decode(errors="replace")


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _words(text: str) -> str:
    return re.sub(r"\W", "", text)
