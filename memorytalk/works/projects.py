"""Projects, and the top-level folders of the metas that are kept to each."""

from collections.abc import Collection
from itertools import chain, count
from pathlib import Path

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.git import Git, branch_ref
from memorytalk.base.names import clean_path, safe_name, top_folder
from memorytalk.base.sql import Database
from memorytalk.base.text import checked, fold, shorten
from memorytalk.base.values.works import Project, Work
from memorytalk.errors import BadPath, Forbidden, NotFound
from memorytalk.works.repositories import Identity, clone_at, identify
from memorytalk.works.tables import clones, project_folders, projects, worklets

_PROJECTS = projects.select().order_by(projects.c.name)
_SETTINGS = ("agents_settle", "agents_merge", "setup", "check", "base")
_LINKS = project_folders.select().order_by(project_folders.c.folder)


class Projects:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.changed = db.written(clones)

    def all(self) -> list[Project]:
        links = self._db.rows(_LINKS)
        return [
            Project(
                name=row.name,
                git=row.git,
                **{setting: getattr(row, setting) for setting in _SETTINGS},
                location=row.remote or row.directory,
                folders=[row.name] * row.git + [link.folder for link in links if link.project == row.name],
            )
            for row in self._db.rows(_PROJECTS)
        ]

    def get(self, name: str) -> Project:
        if found := next((project for project in self.all() if fold(project.name) == fold(name)), None):
            return found
        raise NotFound(f"There is no project {shorten(name)!r}.", hint="See `memory.talk project list`.")

    def at(self, directory: Path) -> str:
        """The name of a directory's project, which is registered when first seen."""
        identity = identify(directory)
        folders = [str(clone_at(directory)), identity.directory] if identity.git else []
        with self._db.write():
            name = self.named(identity)
            for folder in folders:
                self._note_clone(name, folder)
            return name

    def named(self, identity: Identity) -> str:
        with self._db.write():
            return self._known(identity) or self._register(identity)

    def clones(self) -> dict[str, list[str]]:
        """The main folders of each git project. Some may be gone."""
        found: dict[str, list[str]] = {}
        for row in self._db.rows(clones.select().order_by(clones.c.directory)):
            found.setdefault(row.project, []).append(row.directory)
        return found

    def directories_of(self, work: str, *, first: str | None = None) -> list[tuple[str, str]]:
        """The project and directory of each of a work's worklets on this machine: `first`, then the newest."""
        query = worklets.select().filter_by(work=work, host=None).where(worklets.c.project.is_not(None))
        rows = self._db.rows(query.order_by(worklets.c.created_at.desc(), worklets.c.id))
        return [(row.project, row.cwd) for row in sorted(rows, key=lambda row: row.id != first)]

    def is_known(self, directory: Path) -> bool:
        identity = identify(directory)
        return (identity.remote or identity.directory) in (project.location for project in self.all())

    def of_work(self, work: Work, ancestors: Collection[Work]) -> list[str]:
        """Those of its worklets, else those of its nearest ancestor that has any."""
        for holder in (work, *ancestors):
            query = sa.select(worklets.c.project).where(worklets.c.work == holder.id, worklets.c.project.is_not(None))
            if rows := self._db.rows(query.distinct()):
                return sorted(row.project for row in rows)
        return []

    def link(self, folder: str, name: str, *, linked: bool = True) -> Project:
        folder = clean_path(folder.strip("/"))
        if "/" in folder:
            raise BadPath(f"{folder!r} is not a top-level folder.", hint=f"Link {folder.partition('/')[0]!r}.")
        with self._db.write():
            project = self.get(name)
            self._db.execute(project_folders.delete().filter_by(folder=folder, project=project.name))
            if linked and folder not in self.get(name).folders:
                self._db.execute(project_folders.insert().values(folder=folder, project=project.name))
        return self.get(name)

    def change(self, name: str, *, by: Actor, **settings: str | bool) -> Project:
        if by.is_agent:
            raise Forbidden("Only a person may change a project's settings.", hint="Ask one to run this.")
        project = self.get(name)
        values = {key: checked(value, key) if isinstance(value, str) else value for key, value in settings.items()}
        if (base := str(values.get("base", ""))) and not self._has_branch(project.name, base):
            raise NotFound(f"No clone of {project.name} has a branch {shorten(base)!r}.", hint="Name a local branch.")
        if values:
            self._db.execute(projects.update().filter_by(name=project.name).values(values))
        return self.get(name)

    def _has_branch(self, project: str, branch: str) -> bool:
        folders = (Path(folder) for folder in self.clones().get(project, ()))
        return any(Git(folder).commit_at(branch_ref(branch)) for folder in folders if folder.is_dir())

    def of_caller(self, by: Actor, *, register: bool = True) -> str | None:
        """Its worklet's; else that of its directory, if that is a repository or known; else its work's."""
        if by.worklet and (own := self._db.value(sa.select(worklets.c.project).filter_by(id=by.worklet))):
            return str(own)
        if by.directory and (
            self.is_known(path := Path(by.directory)) or (register and by.adds_projects and identify(path).git)
        ):
            return self.at(path)
        return next((project for project, _ in self.directories_of(by.work)), None) if by.work else None

    def projects_by_folder(self) -> dict[str, list[str]]:
        """The projects that each top-level folder is kept to, by its folded name. Others are team-wide."""
        owners: dict[str, list[str]] = {}
        for project in self.all():
            for folder in project.folders:
                owners.setdefault(fold(folder), []).append(project.name)
        return owners

    def owners_of(self, path: str) -> list[str]:
        """The projects that a meta is kept to. With none, it is team-wide."""
        return self.projects_by_folder().get(top_folder(path), [])

    def folders_hidden_from(self, names: Collection[str]) -> list[str]:
        """With no project, nothing is hidden."""
        return [
            folder for folder, owners in self.projects_by_folder().items() if names and not set(owners) & set(names)
        ]

    def _note_clone(self, project: str, directory: str) -> None:
        if not self._db.row(clones.select().filter_by(project=project, directory=directory)):
            self._db.execute(clones.delete().filter_by(directory=directory))
            self._db.execute(clones.insert().values(project=project, directory=directory))

    def _known(self, identity: Identity) -> str | None:
        if identity.remote and (row := self._db.row(projects.select().filter_by(remote=identity.remote))):
            return str(row.name)
        if row := self._db.row(projects.select().filter_by(directory=identity.directory, remote=None)):
            # A directory stays the same project after `git init`, and after it gains a remote.
            if (row.git, row.remote) != (identity.git, identity.remote):
                self._db.execute(projects.update().filter_by(name=row.name).values(vars(identity)))
            return str(row.name)
        return None

    def _register(self, identity: Identity) -> str:
        taken = {fold(row.name) for row in self._db.rows(sa.select(projects.c.name))}
        plain, qualified = (safe_name(name) or "project" for name in identity.names)
        candidates = chain([plain, qualified], (f"{plain}-{number}" for number in count(2)))
        name = next(name for name in candidates if fold(name) not in taken)
        self._db.execute(projects.insert().values(name=name, **vars(identity)))
        return name
