"""What works without a worktree have changed, in a checkout where others commit too."""

from collections import defaultdict
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.values.fallout import Changes
from memorytalk.worklets.worktrees.history import LoggedCommit, read_commits, rev_list
from memorytalk.worklets.worktrees.survey import Survey

_LISTED = 200


class SharedCheckout:
    """Reads the history since `moment` once, however many works are asked about. `default` is where changes land."""

    def __init__(self, folder: Path, default: str | None, moment: str) -> None:
        git = self._git = Git(folder)
        self._default = default
        recent = ["--no-merges", f"--since={moment}"]
        self._commits = read_commits(git, rev_list(git, ["HEAD"], [], *recent))
        self._unlanded = set(rev_list(git, ["HEAD"], filter(None, [default]), *recent))
        self._edited = {file for _, file in git.status()}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, commit in enumerate(self._commits):
            for file in commit.files:
                self._places[file].append(place)

    def changes_to(self, files: list[str], moment: str) -> Changes:
        """Only the commits that touch the files which the work's agents edited count as the work's."""
        places = sorted({place for file in files for place in self._places[file]})
        commits = [self._commits[at] for at in places if self._commits[at].committed_at >= moment]
        landed = bool(commits) and self._edited.isdisjoint(files) and self._have_landed(commits)
        return Changes(files=files, commits=[each.summary for each in commits[:_LISTED]], landed=landed)

    def _have_landed(self, commits: list[LoggedCommit]) -> bool:
        if self._unlanded.isdisjoint(commit.id for commit in commits):
            return True
        # They are on another branch, which may have been squashed.
        survey = self._default and Survey(self._git, commits, self._default, None)
        return bool(survey and survey.find([commits[-1].id], None).state == "landed")
