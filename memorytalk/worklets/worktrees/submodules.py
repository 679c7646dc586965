"""Check out a worktree's submodules, and tell whether their commits have been pushed."""

import os
from pathlib import Path

from memorytalk.base.git import Git


def pointers(git: Git) -> dict[str, str]:
    """Map each submodule's path to the commit that the index records for it."""
    # Each entry is "<mode> <id> <stage>\t<path>", and a submodule's mode is 160000.
    entries = (entry.partition("\t") for entry in git.entries("ls-files", "--stage") if entry.startswith("160000"))
    return {path: facts.split()[1] for facts, _, path in entries}


def is_checked_out(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def registered(git: Git, tree: str) -> dict[str, str]:
    """Map each path in that tree's .gitmodules to its submodule's name."""
    result = git.attempt("config", "-z", "--blob", f"{tree}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    entries = (entry.partition("\n") for entry in os.fsdecode(result.stdout).split("\0")[:-1])
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in entries}


def check_out_as_in(source: Path, folder: Path) -> None:
    """Check out in `folder` the submodules that `source` has checked out, by cloning them from there.

    The network is used only for a commit that `source` lacks.
    """
    git = Git(folder)
    names_by_path = registered(git, "HEAD")
    if not names_by_path:
        return
    for path in names_by_path.keys() & pointers(git).keys():
        if not (is_checked_out(source / path) and (folder / path).is_dir()):
            continue
        update_arguments = ["submodule", "--quiet", "update", "--checkout", "--", f":(literal){path}"]
        activated_git = git.with_settings({f"submodule.{names_by_path[path]}.active": "true"})
        url_setting = f"submodule.{names_by_path[path]}.url"
        from_source_git = activated_git.with_settings(
            {url_setting: str(source / path), "protocol.file.allow": "always"}
        )
        local_update = from_source_git.attempt(*update_arguments)
        if not is_checked_out(folder / path):
            raise git.refusal(local_update)
        _copy_remotes(Git(source / path), Git(folder / path))
        # The clone was made but lacks the commit, so fetch that from the submodule's own remote.
        if local_update.returncode:
            activated_git.run(*update_arguments)
        check_out_as_in(source / path, folder / path)


def is_published(folder: Path, commit: str) -> bool:
    """Return whether a remote had the commit when the repository last fetched from it."""
    result = Git(folder).attempt("rev-list", "--max-count=1", commit, "--not", "--remotes", "--")
    return not result.returncode and not result.stdout


def is_behind(folder: Path, pointer: str) -> bool:
    """Return whether a submodule lags its recorded commit, as it does after a merge until `git submodule update`."""
    git = Git(folder)
    head = git.commit_at("HEAD")
    return head != pointer and (not head or not git.commit_at(pointer) or git.is_ancestor(head, pointer))


def _copy_remotes(source: Git, copy: Git) -> None:
    """Give the copy the source's remotes and remote-tracking branches.

    A push then goes where the source's would, and the source's local commits are not mistaken for pushed ones. If
    the source has no remote, it is the only place to push to, so it stays the copy's remote.
    """
    if not (remotes := source.run("remote").split()):
        return
    for remote in copy.run("remote").split():
        copy.run("remote", "remove", remote)
    for remote in remotes:
        copy.run("remote", "add", "--", remote, source.run("config", "--get", f"remote.{remote}.url"))
    local = copy.with_settings({"protocol.file.allow": "always"})
    local.run("fetch", "--quiet", "--prune", "--no-recurse-submodules", source.folder, "+refs/remotes/*:refs/remotes/*")
