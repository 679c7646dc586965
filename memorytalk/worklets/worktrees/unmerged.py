"""A worktree's unmerged work as plain files, for an archive, and a worktree made again from them."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from memorytalk.base.files import write_atomically
from memorytalk.base.git import Git, branch_ref
from memorytalk.worklets.worktrees.checkouts import Worktree

_NOTE, FILES = "unmerged.json", "files"


@dataclass(frozen=True)
class Unmerged:
    # The branch's tip, then where it left its base. A repository that was cloned anew has only the second.
    commits: list[str]
    # Each file that differs from either of them, and whether it can be run.
    files: dict[str, bool] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, worktree: Worktree) -> Self:
        with worktree.as_it_is(base := worktree.base_tip()) as now:
            found = cls([now.head, now.git.run("merge-base", base, now.head)])
            changed = {name for commit in found.commits for name in now.git.changed_files(commit, now.tree)}
        for name in sorted(changed) if worktree.exists else ():
            if (file := worktree.path / name).is_symlink():
                found.links[name] = str(file.readlink())
            elif file.is_file():
                found.files[name] = os.access(file, os.X_OK)
            elif not (file / ".git").exists():
                found.removed.append(name)
        return found

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        return cls(**json.loads((folder / _NOTE).read_bytes())) if (folder / _NOTE).exists() else None

    def write(self, folder: Path) -> None:
        write_atomically(folder / _NOTE, json.dumps(asdict(self)))

    def put_back(self, folder: Path, worktree: Worktree) -> None:
        """`folder` holds the files, and goes once the worktree has them."""
        git = Git(worktree.repository)
        if not worktree.branch_tip() and (start := next(filter(git.commit_at, self.commits), None)):
            git.run("update-ref", branch_ref(worktree.branch), start)
        worktree.make()
        for name in (*self.removed, *self.files, *self.links):
            _clear(worktree.path, name)
        for name, can_run in self.files.items():
            (file := worktree.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / FILES / name, file)
            file.chmod(0o755 if can_run else 0o644)
        for name, target in self.links.items():
            _clear(worktree.path, name)
            (link := worktree.path / name).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
        shutil.rmtree(folder)


def _clear(top: Path, name: str) -> None:
    """Whatever stands at that name, or in the place of one of its folders. No link is followed."""
    for part in name.split("/"):
        if (top := top / part).is_symlink() or top.is_file():
            return top.unlink()
    return shutil.rmtree(top, ignore_errors=True)
