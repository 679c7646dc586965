"""Save a worktree's unmerged changes as plain files for a backup, and recreate the worktree from them."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from memorytalk.base.files import write_atomically
from memorytalk.base.git import Git, branch_ref
from memorytalk.worklets.worktrees.checkouts import Worktree

_MANIFEST = "unmerged.json"
FILES = "files"  # The saved files are in this subfolder.


@dataclass(frozen=True)
class Unmerged:
    """This manifest lists what is needed to recreate a worktree's files on top of a commit."""

    # These are the branch's tip and its fork point. A freshly cloned repository has only the second.
    commits: list[str]
    # This maps each file that differs from either commit to whether it is executable.
    files: dict[str, bool] = field(default_factory=dict)
    # This maps each symlink to its target.
    links: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, worktree: Worktree) -> Self:
        with worktree.current_snapshot(base := worktree.base_tip()) as snapshot:
            manifest = cls([snapshot.head, snapshot.git.run("merge-base", base, snapshot.head)])
            changed = {
                name for commit in manifest.commits for name in snapshot.git.changed_files(commit, snapshot.tree)
            }
        for name in sorted(changed) if worktree.exists else ():
            if (file := worktree.path / name).is_symlink():
                manifest.links[name] = str(file.readlink())
            elif file.is_file():
                manifest.files[name] = os.access(file, os.X_OK)
            # A submodule is a folder, and must not be taken for a removed file.
            elif not (file / ".git").exists():
                manifest.removed.append(name)
        return manifest

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        return cls(**json.loads((folder / _MANIFEST).read_bytes())) if (folder / _MANIFEST).exists() else None

    def write(self, folder: Path) -> None:
        write_atomically(folder / _MANIFEST, json.dumps(asdict(self)))

    def put_back(self, folder: Path, worktree: Worktree) -> None:
        """Recreate the worktree with the files saved in `folder`, and then delete that folder."""
        git = Git(worktree.repository)
        if not worktree.branch_tip() and (start := next(filter(git.commit_at, self.commits), None)):
            git.run("update-ref", branch_ref(worktree.branch), start)
        worktree.make()
        for name in (*self.removed, *self.files, *self.links):
            _clear(worktree.path, name)
        for name, is_executable in self.files.items():
            (file := worktree.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / FILES / name, file)
            file.chmod(0o755 if is_executable else 0o644)
        for name, target in self.links.items():
            _clear(worktree.path, name)
            (link := worktree.path / name).parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
        shutil.rmtree(folder)


def _clear(top: Path, name: str) -> None:
    """Delete whatever is at `name`, or a file or symlink in the place of one of its folders. Follow no symlink."""
    path = top
    for part in name.split("/"):
        path /= part
        if path.is_symlink() or path.is_file():
            path.unlink()
            return
    shutil.rmtree(path, ignore_errors=True)
