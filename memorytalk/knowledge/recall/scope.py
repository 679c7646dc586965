"""Define the filter on which documents a search or a brief may use, and the names of the index's layers.

A layer is a type of document. The real layers are those of the metas, which are the cards, issues and other knowledge
that the team stores in git.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memorytalk.base.clock import instant
from memorytalk.base.text import fold, tag_key
from memorytalk.base.values.recall import KindName
from memorytalk.knowledge.memories.drafts import PROJECT_PREFIX

# This is a piece of SQL, with the values for its placeholders.
Sql = tuple[str, list[object]]

# Documents that are not metas have these pseudo-layers. No real layer can have such a name. A work is a task that
# agents run on, and a round is one message of a conversation.
WORKS, MEMORIES, NOTES, ROUNDS = "", "#memories", "#notes", "#rounds"
# These pseudo-layers hold dropped works, and the positions (proposed answers) that the decision of an issue rejected.
DROPPED, LOST = "#dropped", "#lost"
# These are the kind and the layer under which a memory is indexed, and then those for a note.
MEMORY_PLACES: tuple[tuple[KindName, str], ...] = (("memory", MEMORIES), ("note", NOTES))
# These pseudo-layers hold a project's sources and saved chats, which are in a separate index file. `RECORDS` is for
# decision records such as ADRs, and `REFERENCE` for material such as changelogs, which is searched but not recalled.
RECORDS, DOCUMENTS, REFERENCE = "#records", "#documents", "#reference"
COMMITS, CONVERSATIONS, CHATS = "#commits", "#conversations", "#chats"
# Texts that differ greatly in length or number have separate full-text tables, so as not to skew which words are rare.
TERMS_TABLES = {
    ROUNDS: "round_terms",
    RECORDS: "record_terms",
    COMMITS: "commit_terms",
    CONVERSATIONS: "talk_terms",
    CHATS: "talk_terms",
}
# The documents of these layers are too many to embed, and are ranked by words alone.
WITHOUT_VECTORS = (ROUNDS, REFERENCE, COMMITS, CONVERSATIONS, CHATS)


def terms_table(layer: str) -> str:
    return TERMS_TABLES.get(layer, "terms")


def label(kind: str, value: str) -> str:
    """Build a label, such as `tag=billing`, by which a `Scope` can filter documents."""
    return f"{kind}={tag_key(value) if kind == 'tag' else fold(value)}"


def joined_labels(labels: Iterable[str]) -> str:
    """Join labels into one string, with separators around each so that a substring search matches only whole labels."""
    return "".join(f"\x1f{each}\x1f" for each in labels)


@dataclass(frozen=True)
class Scope:
    """A scope is a set of conditions that a document must all meet to be found."""

    layers: Collection[str]
    status: str | None = None
    hidden_folders: Collection[str] = ()
    # If any projects are given, documents that belong to other projects are excluded.
    projects: Collection[str] = ()
    namespace: str | None = None
    labels: Collection[str] = ()
    # This user's private documents are included.
    viewer: str | None = None
    # The unreviewed memories that these works wrote are excluded.
    held_back: Collection[str] = ()
    with_dropped_works: bool = True
    # If this is False, metas that fail their layer's validation are excluded.
    with_unfit: bool = True

    def tallied_sql(self) -> Sql:
        """Return the conditions on layer, status and folder, which also apply to the `tallies` table of counts."""
        conditions, values = [f"layer IN ({', '.join('?' * len(self.layers))})"], list[object](self.layers)
        if self.status is not None:
            conditions.append("status = ?")
            values.append(self.status)
        if self.hidden_folders:
            conditions.append("folder NOT IN (SELECT value FROM json_each(?))")
            values.append(json.dumps(list(self.hidden_folders)))
        return " AND ".join(conditions), values

    def sql(self) -> Sql:
        """Return all the conditions, as a WHERE clause on the `documents` table."""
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
    tags = fields.get("tags")
    return [label("tag", str(tag)) for tag in tags] if isinstance(tags, list) else []
