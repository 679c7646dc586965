"""What exists in a worktree alone: what a merge would leave behind, and what removing the worktree would lose."""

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

# Any other ignored file, such as `.env`, may be the only copy.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
_LEFT_DETACHED = re.compile(r"^checkout: moving from ([0-9a-f]{40,64}) to ", re.MULTILINE)
_NAMED = 20

_Found = Iterator[tuple[LeftoverKind, str]]


def grouped(found: Iterable[tuple[LeftoverKind, str]]) -> list[Leftover]:
    names: dict[LeftoverKind, set[str]] = {}
    for kind, name in found:
        names.setdefault(kind, set()).add(printable(name))
    return [
        Leftover(kind=kind, names=sorted(each)[:_NAMED], more=max(len(each) - _NAMED, 0))
        for kind, each in names.items()
    ]


def beyond_git_add(git: Git) -> list[Leftover]:
    """The changes that no commit in this repository takes."""
    untracked = git.entries("ls-files", "--others", "--exclude-standard")
    found: list[tuple[LeftoverKind, str]] = [("repository", path) for path in untracked if path.endswith("/")]
    found += [("hidden", path) for path in _hidden_edits(git)]
    found += [("submodule", path) for path in _edits_in_submodules(git)]
    return grouped(found)


def only_here(folder: Path, clone: Path | None) -> list[Leftover]:
    """Apart from the commits of its branch. `clone` is the checkout that may have the same files."""
    git = Git(folder)
    found = [*_files_only_here(git, clone), *_repositories_only_here(git, clone)]
    # Branches, tags and stashes belong to the whole repository, and outlive a worktree.
    shared = ["--not", "--exclude=refs/worktree/*", "--glob=refs/*"]
    tips = ["HEAD", "--glob=refs/worktree/*", *_left_detached(git)]
    found += [("commits", commit) for commit in git.run("rev-list", "--abbrev-commit", *tips, *shared, "--").split()]
    return grouped(found)


def present_despite_marks(git: Git, marks: str) -> list[str]:
    """`S` marks a file as skip-worktree, `h` as assume-unchanged and `s` as both."""
    marked = (entry[2:] for entry in git.entries("ls-files", "-v") if entry[0] in marks)
    return [path for path in marked if os.path.lexists(git.folder / path)]


def _hidden_edits(git: Git) -> Iterator[str]:
    """`git status` is blind to these."""
    if not (files := [path for path in present_despite_marks(git, "Ssh") if (git.folder / path).is_file()]):
        return
    entries = (entry.partition("\t") for entry in git.entries("ls-files", "--stage"))
    staged = {path: facts.split()[1] for facts, _, path in entries}
    quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in files)
    now = git.run("hash-object", "--stdin-paths", feed="".join(f'"{path}"\n' for path in quoted)).split()
    yield from (path for path, blob in zip(files, now, strict=True) if blob != staged[path])


def _edits_in_submodules(git: Git) -> Iterator[str]:
    for path in pointers(git):
        if is_checked_out(folder := git.folder / path):
            inner = Git(folder)
            edits = [file for _, file in inner.status("--ignore-submodules=dirty")]
            yield from (f"{path}/{file}" for file in (*edits, *_hidden_edits(inner), *_edits_in_submodules(inner)))
        else:  # Git does not look into the folder of a submodule that is not checked out.
            yield from (str(file.relative_to(git.folder)) for file in _files_under(folder))


def _files_only_here(git: Git, clone: Path | None, prefix: str = "") -> _Found:
    made = {git.folder / name for name in spare_in(git.folder)}
    for code, path in git.status("--ignored=matching", "--ignore-submodules=all"):
        if code != "!!":
            yield "submodule" if prefix else "repository" if path.endswith("/") else "uncommitted", prefix + path
        elif not all(file in made or _is_spare(file, git.folder, clone) for file in _files_under(git.folder / path)):
            yield "ignored", prefix + path
    yield from (("hidden", prefix + path) for path in _hidden_edits(git))
    for path in pointers(git):
        if is_checked_out(folder := git.folder / path):
            yield from _files_only_here(Git(folder), clone and clone / path, f"{prefix}{path}/")
        else:
            yield from (("submodule", f"{prefix}{file.relative_to(git.folder)}") for file in _files_under(folder))


def _is_spare(file: Path, folder: Path, clone: Path | None) -> bool:
    """A cache, a link, or a copy of the clone's file."""
    relative = file.relative_to(folder)
    if file.is_symlink() or not _CACHES.isdisjoint(relative.parts):
        return True
    twin = clone and (clone / relative).resolve()
    # The clone's may be a link to this one.
    return bool(twin and twin.is_file() and folder not in twin.parents and filecmp.cmp(file, twin, shallow=False))


def _repositories_only_here(git: Git, clone: Path | None) -> _Found:
    submodules, seen = set(_submodules_of(git.folder)), set()
    # `git status` does not mention a repository in a folder that also has tracked files.
    for folder in _folders_with(git.folder, ".git"):
        relative = folder.relative_to(git.folder)
        if folder in submodules:
            seen.add(Path(Git(folder).run("rev-parse", "--absolute-git-dir")))
            if _has_own_commits(Git(folder), clone and clone / relative):
                yield "unpushed", str(relative)
        elif folder != git.folder:
            yield "repository", f"{relative}/"
    # A submodule that is no longer checked out still has its commits here.
    modules = git.own_path("modules")
    for store in _folders_with(modules, "config"):
        if store not in seen and (store / "HEAD").is_file():
            name, bare = store.relative_to(modules), {"GIT_DIR": str(store), "GIT_WORK_TREE": str(store)}
            if _has_own_commits(Git(store).with_variables(**bare), clone and clone / name):
                yield "unpushed", str(name)


def _has_own_commits(submodule: Git, twin: Path | None) -> bool:
    """Any that neither its remotes nor the clone's copy of it have, stashes among them."""
    stashes = submodule.run("stash", "list", "--format=%H").split()
    unpushed = submodule.run("rev-list", "--all", *stashes, *_left_detached(submodule), "--not", "--remotes", "--")
    if not unpushed or not (twin and is_checked_out(twin)):
        return bool(unpushed)
    found = Git(twin).attempt("rev-list", "--max-count=1", "--stdin", "--not", "--all", "--", feed=unpushed + "\n")
    return bool(found.returncode or found.stdout)


def _left_detached(git: Git) -> list[str]:
    """Where HEAD was each time that it was switched away from no branch. Only its log remembers those commits."""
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
