"""Setting up users' repositories, and seeing what became of them."""

from tests.support import git

GOAL = '-修复 "it\'s" $(broken)'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--force", "--", *files)
    git(folder, "commit", "-m", "Change")


def state(*folders):
    """All that a refusal must leave alone."""
    return [
        (
            git(folder, "show-ref", "--head"),
            git(folder, "status", "--porcelain"),
            {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts},
        )
        for folder in folders
    ]


def branches(repository):
    return git(repository, "branch", "--format=%(refname:short)").split()


def hook(repository, name, script):
    path = repository / ".git/hooks" / name
    write(path.parent, {name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)


def submodule(folder, *arguments):
    git(folder, "-c", "protocol.file.allow=always", "submodule", *arguments)


def reasons(kept):
    return {reason.kind: reason.names for reason in kept.reasons}
