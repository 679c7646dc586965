"""Filling homes, comparing them, and tampering with their archives."""

from memorytalk.app.backup.archive import reading, writing
from memorytalk.app.backup.rows import tables_of
from memorytalk.base.actor import SYSTEM
from memorytalk.knowledge.metas.store import Write
from tests.support import git

LAYER = "layer: incident\nfiles:\n  - pattern: ^readme\\.md$\n    required: true\n    format: {body: markdown}\n"


def write_card(bench, path, body):
    return bench.metas.write(bench.metas.address("card", path), Write(body=body), create=True, by=SYSTEM)


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if ".git" not in path.parts
    }


def everything_in(bench):
    found, metas = {}, bench.metas.repository.folder
    for store in ("works", "trace", "memories"):
        with bench.stores.databases[store].read() as connection:
            for table in tables_of(store, connection):
                found[store, table.name] = sorted(map(repr, connection.execute(table.select())))
    accounts = bench.stores.accounts
    return found | {
        "accounts": {*accounts.load_accounts(), *accounts.load_keys()},
        "git": [git(metas, "for-each-ref"), git(metas, "remote", "-v")],
        "files": {name: data for name, data in files_in(metas).items() if data},
        "custom": [files_in(bench.settings.home.path / folder) for folder in ("layers", "prompts")],
    }


def tampered(archive, changes):
    """A copy with a true checksum. `changes` maps a member's name to a function of its bytes."""
    copy = archive.with_name("tampered.tar")
    with reading(archive) as old, writing(copy) as new:
        folders = {
            f"{folder}/{name}" for folder in ("records", "layers", "hand-edits") for name in old.names_under(folder)
        }
        members = {name: old.open(name).read() for name in (*folders, "metas.pack", "manifest.json")}
        for name in members | changes:
            new.add(name, [changes.get(name, bytes)(members.get(name, b""))])
    return copy
