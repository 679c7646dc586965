"""Find the changes of works that have no worktree, and so share a checkout in which others commit too.

A *work* is one task. Its change has *landed* once the repository's default branch contains it.
"""

from collections import defaultdict
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.values.fallout import Changes
from memorytalk.worklets.worktrees.history import LoggedCommit, read_commits, rev_list
from memorytalk.worklets.worktrees.survey import Survey

_MAX_COMMITS = 200


class SharedCheckout:
    """Read the history since `moment` once, for any number of works. `default` is the default branch."""

    def __init__(self, folder: Path, default: str | None, moment: str) -> None:
        git = self._git = Git(folder)
        self._default = default
        recent_options = ["--no-merges", f"--since={moment}"]
        self._commits = read_commits(git, rev_list(git, ["HEAD"], [], *recent_options))
        # These are the recent commits that the default branch lacks, or all of them if there is no default branch.
        self._unlanded = set(rev_list(git, ["HEAD"], filter(None, [default]), *recent_options))
        self._edited = {file for _, file in git.status()}
        self._indexes_by_file: dict[str, list[int]] = defaultdict(list)
        for index, commit in enumerate(self._commits):
            for file in commit.files:
                self._indexes_by_file[file].append(index)

    def changes_to(self, files: list[str], moment: str) -> Changes:
        """Return the changes of a work that edited `files`.

        Every commit since `moment` that touches one of those files is taken to be the work's.
        """
        indexes = sorted({index for file in files for index in self._indexes_by_file[file]})
        commits = [self._commits[position] for position in indexes if self._commits[position].committed_at >= moment]
        has_landed = bool(commits) and self._edited.isdisjoint(files) and self._have_landed(commits)
        return Changes(files=files, commits=[each.summary for each in commits[:_MAX_COMMITS]], landed=has_landed)

    def _have_landed(self, commits: list[LoggedCommit]) -> bool:
        if self._unlanded.isdisjoint(commit.id for commit in commits):
            return True
        if not self._default:
            return False
        # The commits are on another branch, which may have been squashed into the default branch.
        survey = Survey(self._git, commits, self._default, start=None)
        return survey.find([commits[-1].id], accepted=None).state == "landed"
