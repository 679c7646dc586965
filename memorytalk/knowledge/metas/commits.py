"""Write a git commit object, and raise if it could not be stored."""

from collections.abc import Iterable

import pygit2
from pygit2 import Oid, Signature
from pygit2.enums import ObjectType

from memorytalk.base.priority import give_way


def write_commit(
    git: pygit2.Repository, author: Signature, committer: Signature, message: str, tree: Oid, parents: Iterable[Oid]
) -> Oid:
    """Write a commit and return its id.

    pygit2's `create_commit` is avoided, because on a full disk it returns the id of a commit that it has not written.
    """
    text = git.create_commit_string(author, committer, message, tree, [*parents])
    give_way()  # Let waiting requests run first, because pygit2 holds the GIL while it flushes the commit.
    # `str` is only for the type checker, because pygit2 declares that `create_commit_string` returns an id.
    return git.odb.write(ObjectType.COMMIT, str(text).encode())
