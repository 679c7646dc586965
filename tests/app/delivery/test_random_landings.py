"""Random git operations in a worktree, after which "landed" must agree with what the base's files say.

The oracle knows nothing of commits. Each edit of the work writes a word that nobody else writes, so whether its content
is on the base is a matter of looking for those words there. `FUZZ_SEED` and `FUZZ_EFFORT` choose the stories.
"""

import os
import random
import re
from contextlib import suppress

import pytest

from memorytalk.errors import Conflict
from tests.support import git
from tests.support.worktrees import commit, write

FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0")) * 1000
STORIES = 12 * int(os.environ.get("FUZZ_EFFORT", "1"))
STEPS = 12
OWN_WORD = re.compile(r"own-\d+")
# Everybody edits this file, each time at a line of its own.
SHARED = "".join(f"slot {number}\n" + "-\n" * 3 for number in range(60))


class Story:
    def __init__(self, shop, seed):
        self.shop, self.main, self.random, self.edits = shop, shop.folder, random.Random(seed), 0
        commit(self.main, {"shared": SHARED})
        self.dependency = None
        if self.random.random() < 0.4:
            self.dependency = shop.work()
            self.edit(shop.path(self.dependency), "dependency")
            shop.finish(self.dependency)
        self.work = shop.work(after=[self.dependency] if self.dependency else [])
        self.tree, self.branch = shop.path(self.work), f"memory.talk/{self.work}"

    def edit(self, folder, who):
        self.edits += 1
        word = f"{who}-{self.edits}\n"
        if self.random.random() < 0.5:
            write(folder, {f"file{self.edits}": word})
        else:
            write(folder, {"shared": (folder / "shared").read_text().replace(f"slot {self.edits}\n", word)})

    def commit_all(self, folder):
        git(folder, "add", "--all")
        git(folder, "commit", "-m", f"Step {self.edits}", check=False)

    def attempt(self, folder, command, *arguments):
        if git(folder, command, *arguments, check=False).returncode:
            git(folder, command, "--abort", check=False)

    def edits_a_file(self):
        self.edit(self.tree, "own")

    def commits(self):
        self.edit(self.tree, "own")
        self.commit_all(self.tree)

    def commits_and_reverts(self):
        self.commit_all(self.tree)
        self.commits()
        git(self.tree, "revert", "--no-edit", "HEAD")

    def amends(self):
        self.edit(self.tree, "own")
        git(self.tree, "add", "--all")
        is_own = git(self.tree, "log", "-1", "--format=%s") == f"Own {self.work}"
        is_ahead = git(self.tree, "rev-list", "main..HEAD") and not git(self.tree, "rev-list", "--merges", "HEAD^!")
        git(self.tree, "commit", "-m", f"Own {self.work}", *["--amend"] * bool(is_own and is_ahead))

    def stashes(self):
        git(self.tree, "stash", "--include-untracked")

    def resets_to_the_base(self):
        git(self.tree, "reset", "--hard", "main")
        git(self.tree, "clean", "--force")

    def merges_the_base(self):
        self.attempt(self.tree, "merge", "--no-edit", "main")

    def rebases(self):
        self.attempt(self.tree, "rebase", "main")

    def base_moves_on(self):
        self.edit(self.main, "base")
        self.commit_all(self.main)

    def dependency_lands(self):
        if self.dependency:
            with suppress(Conflict):
                self.shop.bench.delivery.merge(self.dependency, by=self.shop.by)

    def lands(self):
        way = self.random.choice(["work", "merge", "no-ff", "squash", "rebase", "pick"])
        if way == "work":
            with suppress(Conflict):
                self.shop.bench.delivery.merge(self.work, by=self.shop.by)
        elif way == "squash":
            git(self.main, "merge", "--squash", self.branch, check=False)
            git(self.main, "commit", "-m", "Squashed", check=False)
            git(self.main, "reset", "--hard")
        elif way == "pick":
            for each in git(self.main, "rev-list", "--reverse", "--no-merges", f"main..{self.branch}").split():
                self.attempt(self.main, "cherry-pick", each)
        else:
            if way == "rebase":
                self.rebases()
            self.attempt(self.main, "merge", "--no-edit", "--no-ff" if way == "no-ff" else "--ff", self.branch)
        return way

    def words_on_base(self):
        return words_in(self.main)

    def revert_all(self):
        """Take every word of the work off the base, in one ordinary commit."""
        for file in self.main.glob("file*"):
            if OWN_WORD.search(file.read_text()):
                file.unlink()
        write(self.main, {"shared": re.sub(r"own-(\d+)", r"slot \1", (self.main / "shared").read_text())})
        self.commit_all(self.main)

    def is_landed(self):
        return bool(self.words_on_base()) and words_in(self.tree) <= self.words_on_base()


def words_in(folder):
    return {word for file in (folder / "shared", *folder.glob("file*")) for word in OWN_WORD.findall(file.read_text())}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + STORIES))
def test_landed_agrees_with_whether_the_works_own_words_are_on_the_base(bench, shop, seed):
    story, told = Story(shop, seed), []
    weights = {
        story.commits: 5,
        story.lands: 6,
        story.base_moves_on: 3,
        story.edits_a_file: 2,
        story.merges_the_base: 2,
        story.rebases: 2,
        story.resets_to_the_base: 1,
        story.stashes: 1,
        story.amends: 2,
        story.commits_and_reverts: 1,
        story.dependency_lands: 1,
        story.revert_all: 1,
    }

    def compare():
        bench.worktrees.refresh_all()
        stage, unlanded = bench.works.get(story.work).stage, words_in(story.tree) - story.words_on_base()
        assert (stage == "landed") == story.is_landed(), told
        assert stage in ("unlanded", "reverted") if unlanded else stage != "unlanded", told

    for step in story.random.choices(list(weights), list(weights.values()), k=STEPS):
        told.append(" ".join(filter(None, [step.__name__, step()])))
        if story.random.random() < 0.5:  # The server is not always looking.
            told.append("(looked)")
            compare()
    compare()

    was_landed = story.is_landed()
    shop.finish(story.work)
    bench.worktrees.refresh_all()
    assert (bench.works.get(story.work).stage == "landed") == was_landed, told
    story.revert_all()
    bench.worktrees.refresh_all()
    assert bench.works.get(story.work).stage != "landed", told
