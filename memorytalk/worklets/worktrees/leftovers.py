"""Find what exists only in a worktree: changes that a merge would leave out, or that removing it would lose.

A function's `clone` argument is the user's own checkout of the repository, which may hold copies of the same files.
"""

import filecmp
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.text import printable
from memorytalk.base.values.works import Leftover, LeftoverKind
from memorytalk.worklets.worktrees.spare_files import spare_in
from memorytalk.worklets.worktrees.submodules import is_checked_out, pointers

# These can be deleted safely. Any other ignored file, such as `.env`, may be the only copy.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
_LEFT_DETACHED = re.compile(r"^checkout: moving from ([0-9a-f]{40,64}) to ", re.MULTILINE)
_MAX_NAMES = 20

_KindsAndNames = Iterator[tuple[LeftoverKind, str]]


def grouped(found: Iterable[tuple[LeftoverKind, str]]) -> list[Leftover]:
    """Group names by their kind of leftover, listing the first few of each kind and counting the rest."""
    names: dict[LeftoverKind, set[str]] = {}
    for kind, name in found:
        names.setdefault(kind, set()).add(printable(name))
    return [
        Leftover(kind=kind, names=sorted(each)[:_MAX_NAMES], more=max(len(each) - _MAX_NAMES, 0))
        for kind, each in names.items()
    ]


def unstageable_changes(git: Git) -> list[Leftover]:
    """Return the changes that `git add` cannot stage: nested repositories, hidden edits and edits in submodules."""
    untracked = git.entries("ls-files", "--others", "--exclude-standard")
    found: list[tuple[LeftoverKind, str]] = [("repository", path) for path in untracked if path.endswith("/")]
    found += [("hidden", path) for path in _hidden_edits(git)]
    found += [("submodule", path) for path in _edits_in_submodules(git)]
    return grouped(found)


def only_here(folder: Path, clone: Path | None) -> list[Leftover]:
    """Return the files and commits that exist only in this worktree, apart from its branch's commits.

    An ignored file or a submodule's commit does not count if the checkout `clone` has it too.
    """
    git = Git(folder)
    found = [*_files_only_here(git, clone), *_repositories_only_here(git, clone)]
    # Branches, tags and stashes belong to the whole repository, and outlive a worktree.
    exclude_shared_refs = ["--not", "--exclude=refs/worktree/*", "--glob=refs/*"]
    tips = ["HEAD", "--glob=refs/worktree/*", *_abandoned_detached_heads(git)]
    found += [
        ("commits", commit)
        for commit in git.run("rev-list", "--abbrev-commit", *tips, *exclude_shared_refs, "--").split()
    ]
    return grouped(found)


def marked_files_on_disk(git: Git, marks: str) -> list[str]:
    """Return the files that are on disk and have one of these marks in `git ls-files -v`.

    `S` means skip-worktree, `h` means assume-unchanged, and `s` means both.
    """
    # Each entry is "<mark> <path>".
    marked = (entry[2:] for entry in git.entries("ls-files", "-v") if entry[0] in marks)
    return [path for path in marked if os.path.lexists(git.folder / path)]


def _hidden_edits(git: Git) -> Iterator[str]:
    """Yield edited files that `git status` omits because they are marked skip-worktree or assume-unchanged."""
    if not (files := [path for path in marked_files_on_disk(git, "Ssh") if (git.folder / path).is_file()]):
        return
    entries = (entry.partition("\t") for entry in git.entries("ls-files", "--stage"))
    staged = {path: facts.split()[1] for facts, _, path in entries}
    quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in files)
    blobs_on_disk = git.run("hash-object", "--stdin-paths", feed="".join(f'"{path}"\n' for path in quoted)).split()
    yield from (path for path, blob in zip(files, blobs_on_disk, strict=True) if blob != staged[path])


def _edits_in_submodules(git: Git) -> Iterator[str]:
    for path in pointers(git):
        if is_checked_out(folder := git.folder / path):
            inner = Git(folder)
            edits = [file for _, file in inner.status("--ignore-submodules=dirty")]
            yield from (f"{path}/{file}" for file in (*edits, *_hidden_edits(inner), *_edits_in_submodules(inner)))
        else:  # Git does not look into the folder of a submodule that is not checked out.
            yield from (str(file.relative_to(git.folder)) for file in _files_under(folder))


def _files_only_here(git: Git, clone: Path | None, prefix: str = "") -> _KindsAndNames:
    made_by_setup = {git.folder / name for name in spare_in(git.folder)}
    for code, path in git.status("--ignored=matching", "--ignore-submodules=all"):
        if code != "!!":  # Git marks an ignored file with "!!".
            if prefix:  # Only a recursive call for a submodule has a prefix.
                yield "submodule", prefix + path
            else:
                yield ("repository" if path.endswith("/") else "uncommitted"), path
        elif not all(
            file in made_by_setup or _is_disposable(file, git.folder, clone) for file in _files_under(git.folder / path)
        ):
            yield "ignored", prefix + path
    yield from (("hidden", prefix + path) for path in _hidden_edits(git))
    for path in pointers(git):
        if is_checked_out(folder := git.folder / path):
            yield from _files_only_here(Git(folder), clone and clone / path, f"{prefix}{path}/")
        else:
            yield from (("submodule", f"{prefix}{file.relative_to(git.folder)}") for file in _files_under(folder))


def _is_disposable(file: Path, folder: Path, clone: Path | None) -> bool:
    """Return whether an ignored file is a cache, a symlink, or an exact copy of the clone's file."""
    relative = file.relative_to(folder)
    if file.is_symlink() or not _CACHES.isdisjoint(relative.parts):
        return True
    counterpart = clone and (clone / relative).resolve()
    # The clone's file may be a symlink to this one, in which case it is no copy.
    return bool(
        counterpart
        and counterpart.is_file()
        and folder not in counterpart.parents
        and filecmp.cmp(file, counterpart, shallow=False)
    )


def _repositories_only_here(git: Git, clone: Path | None) -> _KindsAndNames:
    """Yield the nested repositories in a worktree, and the submodules that have commits which exist nowhere else."""
    submodules = set(_submodules_of(git.folder))
    checked_git_folders = set()
    # `git status` does not mention a repository in a folder that also has tracked files.
    for folder in _folders_with(git.folder, ".git"):
        relative = folder.relative_to(git.folder)
        if folder in submodules:
            checked_git_folders.add(Path(Git(folder).run("rev-parse", "--absolute-git-dir")))
            if _has_own_commits(Git(folder), clone and clone / relative):
                yield "unpushed", str(relative)
        elif folder != git.folder:
            yield "repository", f"{relative}/"
    # A submodule that is no longer checked out still has its commits in the worktree's `modules` folder.
    modules = git.own_path("modules")
    for git_folder in _folders_with(modules, "config"):
        if git_folder not in checked_git_folders and (git_folder / "HEAD").is_file():
            name = git_folder.relative_to(modules)
            variables = {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(git_folder)}
            if _has_own_commits(Git(git_folder).with_variables(**variables), clone and clone / name):
                yield "unpushed", str(name)


def _has_own_commits(submodule: Git, counterpart: Path | None) -> bool:
    """Return whether a submodule has commits or stashes that neither its remotes nor the clone's copy have."""
    stashes = submodule.run("stash", "list", "--format=%H").split()
    unpushed_commits = submodule.run(
        "rev-list", "--all", *stashes, *_abandoned_detached_heads(submodule), "--not", "--remotes", "--"
    )
    if not unpushed_commits or not (counterpart and is_checked_out(counterpart)):
        return bool(unpushed_commits)
    lookup_in_clone = Git(counterpart).attempt(
        "rev-list", "--max-count=1", "--stdin", "--not", "--all", "--", feed=unpushed_commits + "\n"
    )
    # Git fails if the clone lacks a commit, and prints one if none of the clone's refs reaches it.
    return bool(lookup_in_clone.returncode or lookup_in_clone.stdout)


def _abandoned_detached_heads(git: Git) -> list[str]:
    """Return the commits that HEAD was detached at when someone checked out something else.

    Nothing but HEAD's reflog may still refer to them.
    """
    log = git.run("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "HEAD", "--")
    return [commit for commit in set(_LEFT_DETACHED.findall(log)) if git.commit_at(commit)]


def _submodules_of(folder: Path) -> Iterator[Path]:
    for path in pointers(Git(folder)):
        if is_checked_out(folder / path):
            yield folder / path
            yield from _submodules_of(folder / path)


def _folders_with(top: Path, name: str) -> Iterator[Path]:
    return (Path(folder) for folder, folders, files in os.walk(top) if name in folders or name in files)


def _files_under(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.is_file():
        return iter([path])
    return (Path(folder, file) for folder, _, files in os.walk(path) for file in files)
