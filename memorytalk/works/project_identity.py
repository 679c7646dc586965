"""Recognise which project a repository belongs to, even after it has been moved, cloned or renamed.

A project is recognised by its clones' folders and by its *marks*: the remotes, root commits and former names that it
has had, and the folders that it has had outside git.
"""

from collections.abc import Collection
from itertools import chain, count
from pathlib import Path

import sqlalchemy as sa

from memorytalk.base.names import safe_name
from memorytalk.base.repositories import Identity, is_local_path
from memorytalk.base.sql import Database
from memorytalk.base.text import fold
from memorytalk.works.tables import clones, project_marks, projects


class Recogniser:
    def __init__(self, db: Database) -> None:
        self._db = db

    def known(self, identity: Identity) -> str | None:
        """Return the project that a repository belongs to, or None.

        Its folder is tried first, then its remotes, then its root commits.
        """
        by_remote = [name for remote in identity.remotes for name in self.marked("remote", [remote])]
        by_root = self.marked("root", identity.roots)
        for name in self._projects_at_location(identity):
            if name in by_remote or name in by_root:
                return name
            # The folder alone is enough, unless a different repository has since been put in that folder.
            if not by_remote and not self._differs(name, identity):
                return name
        if by_remote:
            return by_remote[0]
        # A shared root commit may mean that the project has moved here, or only that both began from one template. If
        # the project's own folder still exists, it has not moved, so this repository is a different project.
        if not identity.remotes and len(by_root) == 1 and not self._has_only_another_folder(by_root[0], identity):
            return by_root[0]
        return None

    def register(self, identity: Identity) -> str:
        """Return a repository's project, creating it if necessary, and record any new remote, root commit or clone.

        Call this within a transaction.
        """
        name = self.known(identity) or self._add(identity)
        row = self._db.row(projects.select().filter_by(name=name))
        is_remote_unclaimed = identity.remote and not self._db.row(projects.select().filter_by(remote=identity.remote))
        # Update the project if its folder has become a repository, or if it can take this remote: no project has the
        # remote, and this one either has none or was first seen in this same folder.
        if (identity.git and not row.git) or (
            is_remote_unclaimed and (row.remote is None or row.directory == identity.directory)
        ):
            remote = identity.remote if is_remote_unclaimed else row.remote
            self._db.execute(projects.update().filter_by(name=name).values(git=True, remote=remote))
        for remote in identity.remotes:
            if not self.marked("remote", [remote]):
                self.mark(name, "remote", remote)
        for root in identity.roots:
            self.mark(name, "root", root)
        for folder in {identity.clone, identity.directory} if identity.git else ():
            if not self._db.row(clones.select().filter_by(project=name, directory=folder)):
                # The folder may have been another project's clone before.
                self._db.execute(clones.delete().filter_by(directory=folder))
                self._db.insert(clones, project=name, directory=folder)
        return name

    def marked(self, kind: str, values: Collection[str]) -> list[str]:
        """Return the projects that have a mark of this kind with any of these values."""
        query = sa.select(project_marks.c.project).where(
            project_marks.c.kind == kind, project_marks.c.value.in_(values)
        )
        return sorted({row.project for row in self._db.rows(query)}) if values else []

    def marks_of(self, project: str, kind: str) -> list[str]:
        return sorted(row.value for row in self._db.rows(project_marks.select().filter_by(project=project, kind=kind)))

    def mark(self, project: str, kind: str, value: str) -> None:
        if not self._db.row(project_marks.select().filter_by(kind=kind, value=value, project=project)):
            self._db.insert(project_marks, kind=kind, value=value, project=project)

    def _projects_at_location(self, identity: Identity) -> list[str]:
        folders = (identity.clone, identity.directory) if identity.git else ()
        by_clone = [
            self._db.value(sa.select(clones.c.project).filter_by(directory=folder)) for folder in dict.fromkeys(folders)
        ]
        by_first_folder = self._db.value(
            sa.select(projects.c.name).filter_by(directory=identity.directory, remote=None)
        )
        return list(filter(None, [*by_clone, by_first_folder, *self.marked("folder", [identity.directory])]))

    def _differs(self, project: str, identity: Identity) -> bool:
        """Return whether a repository that shares no mark with a project is evidently a different repository."""
        has_marks_of_its_own = bool(identity.roots or identity.remotes)
        return bool(self.marks_of(project, "remote") or (has_marks_of_its_own and self.marks_of(project, "root")))

    def _has_only_another_folder(self, project: str, identity: Identity) -> bool:
        """Return whether the project has no remote, and both the repository and a project clone are on this machine."""
        folders = (row.directory for row in self._db.rows(clones.select().filter_by(project=project)))
        return (
            is_local_path(identity.directory)
            and not self.marks_of(project, "remote")
            and any(Path(folder).is_dir() for folder in folders if is_local_path(folder))
        )

    def _add(self, identity: Identity) -> str:
        """Create a project under a name that no project has or has had, and return that name."""
        former_names = self._db.rows(sa.select(project_marks.c.value).filter_by(kind="name"))
        taken_names = {fold(name) for (name,) in (*self._db.rows(sa.select(projects.c.name)), *former_names)}
        plain, qualified = (safe_name(name) or "project" for name in identity.names)
        candidates = chain([plain, qualified], (f"{plain}-{number}" for number in count(2)))
        name = next(name for name in candidates if fold(name) not in taken_names)
        self._db.insert(projects, name=name, git=identity.git, directory=identity.directory)
        return name
