"""List the commits that changed a file, decide which of them are fixes, and read what each fix changed."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import PurePosixPath

from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF, REVERTS
from memorytalk.base.history.hunks import CONTEXT_LINES, Hunk, hunks_in_patch

_MOST_COMMITS, _MOST_RENAMES, _MOST_PATCH_CHARACTERS = 3000, 8, 200_000
# `weight_of` looks for these in a commit's message. `_SAYS_FIX` has the words that name a fix or a bug outright, and
# `_SOUNDS_LIKE_FIX` has those that only hint at one.
_SAYS_FIX = re.compile(
    r"\b((bug|hot)?fix(e[sd]|ing)?|bugs?|revert(s|ed)?|roll(ed)? ?back|back(ed)? out|regressions?|work ?around|CVE-\d+"
    r"|crash\w*|segfaults?|panics?|leak\w*|deadlocks?|races?|overflows?|underflows?|corrupt\w*|vulnerab\w+|hangs?"
    r"|broken?|incorrect(ly)?|wrong(ly)?|prevent\w*|repair\w*|off.by.one|use.after.free|double.free)\b"
    r"|修复|修正|修補|修復|修补|解决|解決|回滚|回退|撤销|还原|防止|避免|崩溃|泄[漏露]|死锁|竞态|溢出|漏洞|缺陷|(?<![a-z])bug(?![a-z])",
    re.IGNORECASE,
)
_SOUNDS_LIKE_FIX = re.compile(
    r"\b(avoid\w*|guard\w*|handle[sd]?|ensure[sd]?|make sure|correct(s|ed|ly)?|proper(ly)?|don'?t|do not|never|stop"
    r"|no longer|missing|resolve[sd]?|restore[sd]?|reject|escape|sanitize|protect|tolerate)\b|不再|不要|确保|纠正|处理",
    re.IGNORECASE,
)
_DESCRIBES_A_BUG = re.compile(
    r"^(Reported-by|Bug):|\b(otherwise|caus(ed|es|ing)|failed|fails)\b|否则|导致", re.I | re.M
)
_BUG_TRAILER = re.compile(r"^(Fixes|Reported-by|Bug)\b", re.IGNORECASE | re.MULTILINE)
_COSMETIC = re.compile(
    r"\b(typos?|spelling|grammar|wording|lint\w*|clippy|style|formatting|whitespace|indent\w*|comments?|docs?"
    r"|documentation|readme|changelog)\b|错别字|拼写|格式化|注释|文档",
    re.IGNORECASE,
)
_OTHER_PURPOSE = re.compile(
    r"(feat|feature|refactor|style|docs?|tests?|chore|build|ci|perf)(\(.*?\))?!?[:：]|(release|bump)\b|新增|重构", re.I
)
# In a squashed commit, a line such as "* Fix lint" is about the branch's own earlier steps.
_SQUASHED_STEP = re.compile(r"^\* .{0,30}$", re.MULTILINE)
_COMMIT_LINE = re.compile(r"^([0-9a-f]{40,64})\n", re.MULTILINE)


class Weight(IntEnum):
    """A weight rates how clearly a commit's message says that it fixed a bug."""

    NONE = 0
    # The commit fixed something minor such as a typo, or its message only hints at a bug. An edit is reported only if
    # it reverses such a commit exactly.
    SLIGHT = 1
    FIX = 2


@dataclass(frozen=True)
class FileCommit:
    id: str
    # The author's date, in seconds since 1970.
    seconds: int
    weight: Weight
    # The file's path in this commit. If the commit renamed the file, the old path comes first.
    paths: tuple[str, ...]
    # The file's blobs before and after, which a partial clone may lack.
    blobs: tuple[str, ...]
    is_creation: bool
    # Whether this is the repository's first commit, or the oldest in a shallow clone. Either seems to have written
    # every line.
    is_root: bool


def weight_of(message: str) -> Weight:
    """Rate a commit's message.

    A revert, or a subject that names a fix, decides at once, though a cosmetic change or a prefix such as `feat:`
    lowers the rating. Otherwise three weaker signs are counted: one makes the commit `SLIGHT`, and two make it a `FIX`.
    """
    subject, _, body = message.partition("\n")
    if REVERTS.search(body):
        return Weight.FIX
    if _SAYS_FIX.search(subject):
        return Weight.SLIGHT if _COSMETIC.search(subject) or _OTHER_PURPOSE.match(subject) else Weight.FIX
    if _OTHER_PURPOSE.match(subject) or _COSMETIC.search(subject):
        return Weight.SLIGHT if _BUG_TRAILER.search(body) and not subject.startswith("feat") else Weight.NONE
    body = _SQUASHED_STEP.sub("", body)
    signs = [_SOUNDS_LIKE_FIX.search(subject), _SAYS_FIX.search(body), _DESCRIBES_A_BUG.search(body)]
    return Weight(min(sum(map(bool, signs)), Weight.FIX))


def file_commits(git: Git, tip: str, path: str) -> list[FileCommit]:
    """List the commits that changed a file, newest first, following renames as far as the clone's history goes.

    `git log --follow` is not used, because it would compare every commit, even those from before the file was made.
    """
    commits: list[FileCommit] = []
    for _ in range(_MOST_RENAMES):
        commits_at_path = list(_log(git, tip, path))
        commits += commits_at_path
        if not commits_at_path or (oldest := commits_at_path[-1]).is_root or not oldest.is_creation:
            break
        if not (renaming := _renaming(git, oldest)):
            break
        commits[-1] = renaming
        tip, path = f"{oldest.id}^", renaming.paths[0]  # Go on before the rename, under the old path.
    return commits


def is_whole(git: Git, commits: Sequence[FileCommit]) -> bool:
    """Return whether a result of `file_commits` is complete, meaning that a full clone would list no more."""
    if commits and commits[-1].is_root:
        return git.run("rev-parse", "--is-shallow-repository") == "false"
    return len(commits) >= _MOST_COMMITS or (bool(commits) and commits[-1].is_creation)


def former_path(git: Git, path: str, *comparison: str) -> str | None:
    """Return the path from which a file was moved, in a comparison such as `diff-tree COMMIT`.

    Git sees no rename if the file was also reformatted, so a file that was deleted at the same time is used as a guess.
    A wrong guess does no harm, since that file's fixes will match nothing.
    """
    # A partial clone may lack the text that a comparison needs, but can still see a file that moved unchanged.
    for similarity in ("-M", "-M100%"):
        result = git.attempt(*comparison, "-z", "--name-status", "--diff-filter=RD", "-l2000", similarity)
        if not result.returncode:
            break
    # The output is `D PATH` or `R<score> OLD NEW`, separated by NULs. Zipping one iterator with itself reads two fields
    # at a time, and `next` reads the third field of a rename.
    fields = iter(os.fsdecode(result.stdout).split("\0")[:-1])
    deleted_paths = []
    for status, old in zip(fields, fields, strict=False):
        if status == "D":
            deleted_paths.append(old)
        elif next(fields) == path:
            return old
    candidates = [old for old in deleted_paths if PurePosixPath(old).stem == PurePosixPath(path).stem] or deleted_paths
    return candidates[0] if len(candidates) == 1 else None


def hunks_of(git: Git, commits: Sequence[FileCommit]) -> dict[str, list[Hunk]]:
    """Return what each commit changed in the file. A commit is left out if a partial clone lacks its blobs."""
    hunks: dict[str, list[Hunk]] = {}
    for paths in dict.fromkeys(commit.paths for commit in commits):
        group = [commit for commit in commits if commit.paths == paths]
        options = ["--stdin", "-r", "-p", "-M", f"-U{CONTEXT_LINES}", *PLAIN_DIFF, "--", *map(_literal, paths)]
        # Git stops at the first blob that a partial clone lacks, so retry with only the commits whose blobs are there.
        if (result := git.attempt("diff-tree", *options, feed=_ids(group))).returncode:
            result = git.attempt("diff-tree", *options, feed=_ids(_with_text(git, group)))
        _, *parts = _COMMIT_LINE.split(result.stdout.decode(errors="replace"))
        for commit, patch in zip(parts[::2], parts[1::2], strict=True):
            hunks[commit] = list(hunks_in_patch(patch)) if len(patch) <= _MOST_PATCH_CHARACTERS else []
    return hunks


def _log(git: Git, tip: str, path: str) -> Iterator[FileCommit]:
    options = ["--remove-empty", "--no-merges", "--no-renames", "--no-notes", "--no-relative", "--raw", "--no-abbrev"]
    options += [f"--max-count={_MOST_COMMITS}", "--format=%x00%H %at %P%n%B%x00"]
    parts = git.attempt("log", *options, tip, "--", _literal(path)).stdout.decode(errors="replace").split("\0")
    for description, raw_line in zip(parts[1::2], parts[2::2], strict=False):
        header, _, message = description.partition("\n")
        commit, seconds, parents = header.split(" ", 2)
        # A `--raw` line is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS PATH`.
        if len(fields := raw_line.split()) > 4:
            yield FileCommit(
                id=commit,
                seconds=int(seconds) if seconds.isdecimal() else 0,
                weight=weight_of(message[:4000]),
                paths=(path,),
                blobs=tuple(fields[2:4]),
                is_creation=fields[4] == "A",
                is_root=not parents,
            )


def _renaming(git: Git, creation: FileCommit) -> FileCommit | None:
    """Return the commit as a rename, if that is how it made the file."""
    [path] = creation.paths
    if (old := former_path(git, path, "diff-tree", "-r", "--no-commit-id", creation.id)) is None:
        return None
    return replace(creation, paths=(old, path), is_creation=False)


def _with_text(git: Git, commits: Sequence[FileCommit]) -> list[FileCommit]:
    """Return the commits for which the clone has the file's text, both before and after the commit.

    `rev-list --missing=print` lists each missing object as `?ID`, without fetching it.
    """
    trees = "".join(f"{commit.id}^{{tree}}\n{commit.id}^^{{tree}}\n" for commit in commits)
    options = ["--objects", "--missing=print", "--stdin", "--", *map(_literal, commits[0].paths)]
    listed_objects = set(git.attempt("rev-list", *options, feed=trees).stdout.decode(errors="replace").split())
    return [commit for commit in commits if listed_objects.isdisjoint(f"?{blob}" for blob in commit.blobs)]


def _ids(commits: Sequence[FileCommit]) -> str:
    return "".join(f"{commit.id}\n" for commit in commits)


def _literal(path: str) -> str:
    return f":(top,literal){path}"
