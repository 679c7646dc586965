"""Store projects, their settings, and which top-level folders of the metas belong to each.

A project is a repository or folder in which agents run. The metas are the team's git repository of knowledge, such as
cards. A work is one of the team's tasks, and a worklet is an agent, a shell or a web page in a work.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.disk import is_disk_full
from memorytalk.base.git import Git, branch_ref
from memorytalk.base.names import clean_path, top_folder
from memorytalk.base.permissions import Permission, may, require
from memorytalk.base.phrases import Phrase, as_phrase
from memorytalk.base.repositories import Identity, identify, is_local_path, top_of
from memorytalk.base.sql import Database
from memorytalk.base.text import checked, fold, printable, shorten
from memorytalk.base.values.works import Project, Work
from memorytalk.errors import BadPath, NotFound
from memorytalk.works.project_identity import Recogniser
from memorytalk.works.tables import (
    clones,
    project_folders,
    project_marks,
    projects,
    receipt_items,
    receipts,
    reported_copies,
    worklets,
)

_PROJECTS = projects.select().order_by(projects.c.name)
_SETTINGS = ("agents_settle", "agents_merge", "setup", "check", "base")
_LINKS = project_folders.select().order_by(project_folders.c.folder)


class Projects:
    def __init__(self, db: Database) -> None:
        self._db, self._recogniser = db, Recogniser(db)
        self.changed = db.signal_on_write(clones)
        # These lookups are memoized because every call from an agent's hooks needs them, often more than once.
        tables = projects, project_folders, project_marks, clones
        self._all = db.memoized(self._read_all, *tables)
        self._present_name = db.memoized(self._follow_name, *tables)
        self._named = db.memoized(self._register, *tables)

    def all(self) -> list[Project]:
        return list(self._all())

    def _read_all(self) -> list[Project]:
        links = self._db.rows(_LINKS)
        return [
            Project(
                name=row.name,
                git=row.git,
                **{setting: getattr(row, setting) for setting in _SETTINGS},
                location=row.remote or row.directory,
                folders=_folders_of(row.name, row.git, links),
            )
            for row in self._db.rows(_PROJECTS)
        ]

    def get(self, name: str) -> Project:
        if found := next((project for project in self.all() if fold(project.name) == fold(name)), None):
            return found
        if renamed_to := self._recogniser.marked("name", [printable(name)]):
            return self.get(renamed_to[0])
        raise NotFound(
            Phrase("project.not_found", "There is no project {!r}.", shorten(name)),
            hint="See `memory.talk project list`.",
        )

    def listed(self) -> list[Project]:
        """Return the projects that nobody has removed."""
        removed = self.removed()
        return [project for project in self.all() if project.name not in removed]

    def get_listed(self, name: str) -> Project:
        if (project := self.get(name)).name in self.removed():
            raise NotFound(
                Phrase("project.removed", "Project {} has been removed.", project.name),
                hint=f"Bring it back with `memory.talk project set {project.name} --learn`.",
            )
        return project

    def removed(self) -> list[str]:
        return self._recogniser.marked("removed", [""])  # This kind of mark has no value.

    def mark_removed(self, name: str, is_removed: bool) -> None:
        """Hide a project, or show it again.

        The project's row remains. Otherwise its cards would become team-wide, the next agent to run in its folder would
        register the project again, and another repository could take over the name and the memories stored under it.
        """
        with self._db.write():
            self._db.execute(project_marks.delete().filter_by(kind="removed", project=name))
            if is_removed:
                self._recogniser.mark(name, "removed", "")

    def present_name(self, name: str) -> str:
        """Return what a project is called now. A name that no project has had is returned as it is."""
        return self._present_name(name)

    def _follow_name(self, name: str) -> str:
        if self._db.row(sa.select(projects.c.name).filter_by(name=name)):
            return name
        return next(iter(self._recogniser.marked("name", [printable(name)])), name)

    def former_names(self, name: str) -> list[str]:
        """Return a project's names from before a rename or a merge, except any that another project has taken since."""
        return [each for each in self._recogniser.marks_of(name, "name") if each != name == self.present_name(each)]

    def at(self, directory: Path) -> str:
        """Return the name of a directory's project, and register the project if it is new."""
        return self.named(identify(directory))

    def containing(self, directory: Path) -> str | None:
        """Return a directory's project, or None if the directory is neither in a repository nor already known."""
        return self.at(directory) if top_of(directory) or self.is_known(directory) else None

    def named(self, identity: Identity) -> str:
        """Return the name of the project with this identity, and register the project if it is new."""
        try:
            return self._named(identity)
        except sa.exc.DatabaseError as error:
            # A new clone of a known project can be recognised even when the disk is too full to record it.
            if is_disk_full(error) and (known := self._recogniser.known(identity)):
                return known
            raise

    def _register(self, identity: Identity) -> str:
        with self._db.write():
            return self._recogniser.register(identity)

    def clones(self) -> dict[str, list[str]]:
        """Return the main folders of each git project on this machine. Some may be gone or hold another repository."""
        folders_by_project: dict[str, list[str]] = {}
        for row in self._db.rows(clones.select().order_by(clones.c.directory)):
            if is_local_path(row.directory):
                folders_by_project.setdefault(row.project, []).append(row.directory)
        return folders_by_project

    def clones_of(self, project: str) -> list[Path]:
        """Return the folders on this machine that hold the project's repository now."""

        def holds_it(folder: Path) -> bool:
            identity = identify(folder)
            return identity.clone == str(folder) and self._recogniser.known(identity) == project

        return [folder for folder in map(Path, self.clones().get(project, ())) if folder.is_dir() and holds_it(folder)]

    def directories_of(self, work: str, *, first: str | None = None) -> list[tuple[str, str]]:
        """Return the project and directory of each of a work's worklets on this machine.

        The worklet whose id is `first` comes first, and the others follow from newest to oldest.
        """
        query = worklets.select().filter_by(work=work, host=None).where(worklets.c.project.is_not(None))
        rows = self._db.rows(query.order_by(worklets.c.created_at.desc(), worklets.c.id))
        return [(row.project, row.cwd) for row in sorted(rows, key=lambda row: row.id != first)]

    def is_known(self, directory: Path) -> bool:
        return self._recogniser.known(identify(directory)) is not None

    def addresses(self, name: str) -> list[str]:
        """Return a project's remotes and its clones' folders, by which a laptop recognises it."""
        return [*self._recogniser.marks_of(name, "remote"), *self.folders_seen(name)]

    def folders_seen(self, name: str) -> list[str]:
        """Return the folders of a project's clones. Some may be on other machines, so never open these paths."""
        return sorted(row.directory for row in self._db.rows(clones.select().filter_by(project=name)))

    def look_alikes(self, name: str) -> list[str]:
        """Return the other projects that share a root commit with this one, and so may be the same repository."""
        sharing = self._recogniser.marked("root", self._recogniser.marks_of(name, "root"))
        return [other for other in sharing if other not in (name, *self.removed())]

    def absorb(self, old: Project, name: str) -> None:
        """Move all of a project's records and folders to the project `name`, which is created if it does not exist."""
        with self._db.write():
            old_row = self._db.row(projects.select().filter_by(name=old.name))
            # Two projects cannot have the same remote, so clear the old one's before `old_row` is copied below.
            self._db.execute(projects.update().filter_by(name=old.name).values(remote=None))
            if target_row := self._db.row(projects.select().filter_by(name=name)):
                commands = {
                    key: _chain_commands(getattr(target_row, key), getattr(old_row, key)) for key in ("setup", "check")
                }
                merged_settings = {
                    "base": target_row.base or old_row.base,
                    "git": target_row.git or old_row.git,
                    **commands,
                }
                self._db.execute(projects.update().filter_by(name=name).values(merged_settings))
            else:
                self._db.insert(projects, **dict(old_row._mapping, name=name))
            # If another project once had the old name, that name now resolves to this project instead.
            self._db.execute(project_marks.delete().filter_by(kind="name", value=old.name))
            for mark in self._db.rows(project_marks.select().filter_by(project=old.name)):
                self._recogniser.mark(name, mark.kind, mark.value)
            self._recogniser.mark(name, "name", old.name)
            if not old.git:
                self._recogniser.mark(name, "folder", old_row.directory)
            for folder in old.folders:
                self.link(folder, name, by=SYSTEM)
            for table in (project_marks, project_folders):
                self._db.execute(table.delete().filter_by(project=old.name))
            for table in (clones, worklets, receipts, reported_copies):
                self._db.execute(table.update().filter_by(project=old.name).values(project=name))
            # Receipts record what agents were sent. They name a passage of a project's documents as PROJECT:PATH.
            path = receipt_items.c.path
            prefix = f"{old.name}:"
            update_passages = (
                receipt_items.update().filter_by(kind="passage").where(sa.func.substr(path, 1, len(prefix)) == prefix)
            )
            self._db.execute(
                update_passages.values(path=sa.literal(f"{name}:").concat(sa.func.substr(path, len(prefix) + 1)))
            )
            self._db.execute(projects.delete().filter_by(name=old.name))

    def of_work(self, work: Work, ancestors: Collection[Work]) -> list[str]:
        """Return the projects of a work's worklets or, if it has none, those of its nearest ancestor that has any."""
        for candidate in (work, *ancestors):
            query = sa.select(worklets.c.project).where(
                worklets.c.work == candidate.id, worklets.c.project.is_not(None)
            )
            if rows := self._db.rows(query.distinct()):
                return sorted(row.project for row in rows)
        return []

    def link(self, folder: str, name: str, *, linked: bool = True, by: Actor) -> Project:
        """Make a top-level folder of the metas belong to a project, or undo that with `linked=False`.

        Only a person may do this, because it decides where the folder's cards and rules apply.
        """
        require(by, Permission.CHANGE_PROJECTS)
        folder = clean_path(folder.strip("/"))
        if "/" in folder:
            raise BadPath(
                Phrase("project.not_a_top_folder", "{!r} is not a top-level folder.", folder),
                hint=f"Link {folder.partition('/')[0]!r}.",
            )
        with self._db.write():
            project = self.get(name)
            self._db.execute(project_folders.delete().filter_by(folder=folder, project=project.name))
            if linked and folder not in self.get(name).folders:
                self._db.insert(project_folders, folder=folder, project=project.name)
        return self.get(name)

    def change(self, name: str, *, by: Actor, **settings: str | bool) -> Project:
        require(by, Permission.CHANGE_PROJECTS)
        project = self.get(name)
        values = {
            key: checked(value, as_phrase(key)) if isinstance(value, str) else value for key, value in settings.items()
        }
        if (base := str(values.get("base", ""))) and not self._has_branch(project.name, base):
            raise NotFound(
                Phrase("project.no_such_branch", "No clone of {} has a branch {!r}.", project.name, shorten(base)),
                hint="Name a local branch.",
            )
        if values:
            self._db.execute(projects.update().filter_by(name=project.name).values(values))
        return self.get(name)

    def _has_branch(self, project: str, branch: str) -> bool:
        return any(Git(folder).commit_at(branch_ref(branch)) for folder in self.clones_of(project))

    def of_caller(self, by: Actor, *, register: bool = True) -> str | None:
        """Return the project that a request comes from.

        That is the project of the caller's worklet; otherwise that of its directory, if the directory is a repository
        or is known; otherwise that of its work. A repository that is not known yet is registered as a new project, if
        `register` is true and the caller may add projects.
        """
        if by.worklet and (worklet_project := self._db.value(sa.select(worklets.c.project).filter_by(id=by.worklet))):
            return str(worklet_project)
        if by.repository and (may(by, Permission.ADD_PROJECTS) or self._recogniser.known(by.repository)):
            return self.named(by.repository) if register else self._recogniser.known(by.repository)
        if by.directory and (
            self.is_known(path := Path(by.directory))
            or (register and may(by, Permission.ADD_PROJECTS) and identify(path).git)
        ):
            return self.at(path)
        return next((project for project, _ in self.directories_of(by.work)), None) if by.work else None

    def projects_by_folder(self) -> dict[str, list[str]]:
        """Map each top-level folder's case-folded name to the projects that it belongs to.

        Other folders are team-wide.
        """
        owners: dict[str, list[str]] = {}
        for project in self.all():
            for folder in project.folders:
                owners.setdefault(fold(folder), []).append(project.name)
        return owners

    def owners_of(self, path: str) -> list[str]:
        """Return the projects that an object in the metas belongs to. An empty list means that it is team-wide."""
        return self.projects_by_folder().get(top_folder(path), [])

    def folders_hidden_from(self, names: Collection[str]) -> list[str]:
        """Return the folders that belong only to other projects. If no project is named, nothing is hidden."""
        return [
            folder for folder, owners in self.projects_by_folder().items() if names and not set(owners) & set(names)
        ]


def _folders_of(project: str, is_git: bool, links: list[Any]) -> list[str]:
    """Return a project's folders in the metas. A git project also has the folder of its own name, without a link."""
    linked = [link.folder for link in links if link.project == project]
    return [project, *linked] if is_git else linked


def _chain_commands(first: str, second: str) -> str:
    """Join two shell commands into one that runs each in its own subshell, and fails if either does."""
    if not first or not second or first == second:
        return first or second
    # If a command may end in a comment or a here-document, the closing bracket needs a line of its own.
    return " && ".join(f"( {each}\n)" if "#" in each or "\n" in each else f"( {each} )" for each in (first, second))
