"""Which documents a search or a brief may draw on."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memorytalk.base.clock import instant
from memorytalk.base.text import fold, tag_key
from memorytalk.base.values.recall import KindName
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX

# A piece of SQL, and the values for its placeholders.
Sql = tuple[str, list[object]]

# Stand where a meta's layer does. No real layer can have these names.
WORKS, MEMORIES, NOTES, ROUNDS = "", "#memories", "#notes", "#rounds"
# Works that were dropped, and positions that lost.
DROPPED, LOST = "#dropped", "#lost"
MEMORY_PLACES: tuple[tuple[KindName, str], ...] = (("memory", MEMORIES), ("note", NOTES))
# A project's own sources, and saved chats. They are in an index file of their own.
RECORDS, DOCUMENTS, REFERENCE = "#records", "#documents", "#reference"
COMMITS, CONVERSATIONS, CHATS = "#commits", "#conversations", "#chats"
# Texts of another length or number have a table of their own. In one, they would decide which words are rare.
TERMS_TABLES = {
    ROUNDS: "round_terms",
    RECORDS: "record_terms",
    COMMITS: "commit_terms",
    CONVERSATIONS: "talk_terms",
    CHATS: "talk_terms",
}
# These are too many to embed, and are ranked by words alone.
WITHOUT_VECTORS = (ROUNDS, REFERENCE, COMMITS, CONVERSATIONS, CHATS)


def terms_table(layer: str) -> str:
    return TERMS_TABLES.get(layer, "terms")


def label(kind: str, value: str) -> str:
    return f"{kind}={tag_key(value) if kind == 'tag' else fold(value)}"


def joined_labels(labels: Iterable[str]) -> str:
    return "".join(f"\x1f{each}\x1f" for each in labels)


@dataclass(frozen=True)
class Scope:
    layers: Collection[str]
    status: str | None = None
    hidden_folders: Collection[str] = ()
    # With any, a memory of another project is out.
    projects: Collection[str] = ()
    namespace: str | None = None
    labels: Collection[str] = ()
    # Whose private memories are in.
    viewer: str | None = None
    # Works whose unreviewed findings are out.
    held_back: Collection[str] = ()
    with_dropped_works: bool = True
    with_unfit: bool = True

    def tallied_sql(self) -> Sql:
        """The conditions that the table of tallies can answer too."""
        conditions, values = [f"layer IN ({', '.join('?' * len(self.layers))})"], list[object](self.layers)
        if self.status is not None:
            conditions.append("status = ?")
            values.append(self.status)
        if self.hidden_folders:
            conditions.append("folder NOT IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(self.hidden_folders)))
        return " AND ".join(conditions), values

    def sql(self) -> Sql:
        where, values = self.tallied_sql()
        conditions = [where, "(owner IS NULL OR owner = ?)", "(expires_at IS NULL OR expires_at > ?)"]
        values += [self.viewer, instant()]
        if self.projects:
            ours = "namespace COLLATE NOCASE IN (SELECT value FROM json_each(?))"
            conditions.append(f"(namespace IS NULL OR namespace NOT LIKE '{PROJECT_PREFIX}%' OR {ours})")
            values.append(json.dumps([PROJECT_PREFIX + project for project in self.projects]))
        if self.held_back:
            conditions.append("(held_by IS NULL OR held_by NOT IN (SELECT value FROM json_each(?)))")
            values.append(json.dumps(list(self.held_back)))
        if not self.with_unfit:
            conditions.append("(layer, key) NOT IN (SELECT unfit.layer, path FROM unfit)")
        if self.namespace is not None:
            conditions.append("namespace = ?")
            values.append(self.namespace)
        conditions += ["instr(labels, ?)"] * len(self.labels)
        return " AND ".join(conditions), values + [joined_labels([each]) for each in self.labels]


def tag_labels(fields: Mapping[str, Any]) -> list[str]:
    return [label("tag", str(tag)) for tag in tags] if isinstance(tags := fields.get("tags"), list) else []
