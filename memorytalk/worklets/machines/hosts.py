"""Add, list and remove hosts, which are the other machines on which worklets can run.

A *worklet* is an agent or a shell, and belongs to a *work*, which is one task.
"""

import re
import secrets
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from memorytalk.base.actor import Actor
from memorytalk.base.background import NamedLocks, Signal
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import Settings
from memorytalk.base.sql import Database
from memorytalk.base.text import printable, shorten
from memorytalk.base.values.hosts import Host
from memorytalk.errors import Conflict, Exists, Invalid, NotFound
from memorytalk.worklets.machines.launcher import Launcher
from memorytalk.worklets.machines.machine import this_machine
from memorytalk.worklets.machines.remote_host import RemoteHost
from memorytalk.worklets.machines.ssh import Ssh
from memorytalk.works.tables import hosts, launches, worklets, works

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,62}")


class Hosts:
    def __init__(self, db: Database, settings: Settings, server_url: str) -> None:
        self._db, self._settings, self._server_url = db, settings, server_url
        self.local = Launcher(this_machine(settings, server_url))
        self._remotes = {row.name: self._remote_of(row._asdict()) for row in db.rows(hosts.select())}
        self._adding = NamedLocks()
        # This fires when a host is added or removed, or becomes reachable again.
        self.changed = Signal()

    def all(self) -> list[Host]:
        return [self._view(remote) for remote in self.remotes()]

    def remotes(self) -> list[RemoteHost]:
        return sorted(self._remotes.copy().values(), key=lambda remote: remote.name)

    def find(self, name: str | None) -> RemoteHost | None:
        return self._remotes.get(name or "")

    def remote(self, name: str) -> RemoteHost:
        if remote := self.find(name):
            return remote
        raise NotFound(
            Phrase("host.not_found", "There is no host {!r}.", shorten(printable(name))),
            hint="See `memory.talk host list`.",
        )

    def launcher(self, host: str | None) -> Launcher:
        """Return the launcher of a host, or of the server's own machine if `host` is None."""
        return self.local if host is None else self.remote(host).launcher()

    def add(
        self,
        name: str,
        destination: str,
        *,
        port: int | None = None,
        config: str | None = None,
        options: Sequence[str] = (),
        by: Actor,
    ) -> Host:
        """Connect to a host and register it. This fails unless the host answers and has Python and tmux."""
        require(by, Permission.MANAGE_HOSTS)
        if not _NAME.fullmatch(name):
            raise Invalid(
                Phrase("host.bad_name", "{!r} cannot name a host.", shorten(printable(name))),
                hint="Use up to 63 small letters, digits, dots and dashes, starting with a letter or a digit.",
            )
        ssh_fields = {"destination": destination, "port": port, "config": config, "options": list(options)}
        row: dict[str, Any] = {"name": name, "instance": secrets.token_hex(6), **ssh_fields}
        remote = self._remote_of(row)
        remote.ssh.check()
        with self._adding.held(name):
            if name in self._remotes:
                raise Exists(
                    Phrase("host.exists", "There is already a host {}.", name),
                    hint="Choose another name, or remove that one.",
                )
            try:
                remote.connect(is_new=True)
                self._db.insert(hosts, **row)
            except BaseException:
                remote.uninstall()
                raise
            self._remotes[name] = remote
        self.changed.fire()
        return self._view(remote)

    def remove(self, name: str, *, by: Actor) -> None:
        require(by, Permission.MANAGE_HOSTS)
        remote = self.remote(name)
        # The transaction prevents a new worklet from being recorded on the host after this check.
        with self._db.write():
            if dependents := self._open_worklets(name) or self._waiting_works(name):
                raise Conflict(
                    Phrase("host.in_use", "Host {} is still used by {}.", name, shorten(", ".join(dependents), 400)),
                    hint="Close each worklet with `memory.talk work detach`, or archive its work.",
                )
            self._db.execute(hosts.delete().filter_by(name=name))
            self._remotes.pop(name, None)
        remote.uninstall()
        self.changed.fire()

    def close(self) -> None:
        for remote in self.remotes():
            remote.close()

    def _remote_of(self, row: dict[str, Any]) -> RemoteHost:
        ssh = Ssh(row["destination"], row["port"], row["config"], row["options"])
        return RemoteHost(row["name"], ssh, row["instance"], self._settings, self._server_url)

    def _open_worklets(self, name: str) -> list[str]:
        query = sa.select(worklets.c.id).join(works).where(worklets.c.host == name, worklets.c.closed_at.is_(None))
        query = query.where((works.c.status == "running") | worklets.c.ended_at.is_(None))
        return [row.id for row in self._db.rows(query)]

    def _waiting_works(self, name: str) -> list[str]:
        """Return the works whose agent will start on this host once their dependencies are done."""
        query = sa.select(launches.c.work).join(works).where(launches.c.host == name, works.c.status == "running")
        return [row.work for row in self._db.rows(query)]

    def _view(self, remote: RemoteHost) -> Host:
        problem = remote.problem
        return Host(
            name=remote.name,
            destination=remote.ssh.destination,
            port=remote.ssh.port,
            reachable=problem is None,
            problem=problem,
            agents=remote.agents,
            open_worklets=len(self._open_worklets(remote.name)),
        )
