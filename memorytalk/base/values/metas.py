"""These values describe the metas: layers, objects, their history, and the results of actions on them.

The metas are the team's knowledge, stored as Markdown in git. An object, or meta, is one entry, and a layer is a type
of object. The built-in layers are cards (agreed statements), issues (questions, whose proposed answers are positions)
and origins (outside files that are stored unchanged).
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from memorytalk.base.actor import credit
from memorytalk.base.values.standing import Standing

Stance = Literal["for", "against", "note"]


@dataclass(frozen=True, kw_only=True)
class LayerInfo:
    name: str
    order: int
    builtin: bool
    suffix: str | None
    description: str
    recall: bool
    read_only: bool
    problem: str | None
    protocol: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Argument:
    stance: Stance
    text: str
    evidence: list[str]
    by: str | None


@dataclass(frozen=True, kw_only=True)
class Rejected:
    claim: str
    because: str = ""


@dataclass(frozen=True, kw_only=True)
class Position:
    id: str
    claim: str
    file: str
    rank: int | float | None
    verdict: str
    reasoning: str
    arguments: list[Argument]
    links: list[dict[str, str]]


@dataclass(frozen=True, kw_only=True)
class ParsedFile:
    """A parsed file is split into fields and a body. `pattern` identifies the layer's file rule that matches it."""

    pattern: str | None
    fields: dict[str, Any]
    body: str


@dataclass(frozen=True, kw_only=True)
class Meta:
    """A meta is an object or an origin file. `fields` and `body` are those of the object's main file."""

    layer: str
    path: str
    title: str
    rev: str
    files: dict[str, str] = field(default_factory=dict)
    # Each file by its name, parsed. It is set only on request.
    parsed: dict[str, ParsedFile] | None = None
    main_file: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    body: str = ""
    content: str | None = None
    # Set when `content`, encoded as UTF-8, would not give the file's bytes back.
    content_base64: str | None = None
    positions: list[Position] | None = None
    standing: Standing | None = None
    # Why the object breaks its layer's rules. Agents are not given the object until that is mended.
    unfit: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Acted(Meta):
    """An action returns its object, with whatever the action created or changed."""

    position: str | None = None
    issue: str | None = None
    card: str | None = None
    work: str | None = None


@dataclass(frozen=True, kw_only=True)
class DryRun:
    ok: bool
    reason: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Revision:
    sha: str
    author: str
    date: str
    subject: str
    body: str
    path: str | None = None
    # The author's agent, if an agent made the revision.
    agent: str | None = None
    # Whose proposal the author approved, such as "alice's claude".
    proposed_by: str | None = None


def byline(author: str, agent: str | None, proposed_by: str | None) -> str:
    """Name everyone who took part in a change."""
    if proposed_by:
        return f"{proposed_by}, kept by {author}"
    return credit(author, agent)


@dataclass(frozen=True, kw_only=True)
class MetasConfig:
    config: dict[str, Any]
    history: list[Revision]


@dataclass(frozen=True, kw_only=True)
class TreeItem:
    name: str
    path: str
    kind: Literal["dir", "file", "object"]
    layer: str | None = None
    # For a file of an object: the object's path, and the file's path within the object.
    object: str | None = None
    rel: str | None = None
    # The projects that a top-level folder belongs to. It is empty if the folder is team-wide.
    projects: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TreeView:
    path: str
    layer: str | None
    items: list[TreeItem]
    # The kinds of object and file that may be created in this folder.
    can_create: dict[str, Any]
    # If the request proposed a new name: whether that name is free and allowed here.
    candidate: dict[str, Any] | None
    # The cursor for the next page, if there is one.
    next: str | None


@dataclass(frozen=True, kw_only=True)
class RecentItem:
    layer: str
    path: str
    title: str
    files: list[str]
    sha: str
    subject: str
    author: str
    date: str
    deleted: bool
    agent: str | None = None
    proposed_by: str | None = None
    work: str | None = None


@dataclass(frozen=True, kw_only=True)
class RecentPage:
    items: list[RecentItem]
    next: str | None


@dataclass(frozen=True, kw_only=True)
class CurrentPath:
    """An object's current path is the path that it has now, or had when it was deleted."""

    path: str


@dataclass(frozen=True, kw_only=True)
class Backlink:
    layer: str
    path: str


@dataclass(frozen=True, kw_only=True)
class Diff:
    files: list[str]
    patch: str


@dataclass(frozen=True, kw_only=True)
class Manager:
    """A manager is the work (task) that gets the news about a path.

    A `manager.json` file names that work. `folder` is the nearest folder at or above `path` that has such a file.
    """

    path: str
    work: str | None
    folder: str | None


@dataclass(frozen=True, kw_only=True)
class HandEdit:
    """A hand edit is a change that someone made directly to the files in the metas' folder."""

    layer: str
    path: str
    change: Literal["added", "changed", "removed"]
    files: list[str]
    problem: str | None = None


@dataclass(frozen=True, kw_only=True)
class HandCommit:
    committed: list[HandEdit]
    refused: list[HandEdit]


@dataclass(frozen=True, kw_only=True)
class Problem:
    kind: Literal["layer", "invalid", "dangling", "branch"]
    layer: str
    path: str
    message: str


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    ok: bool
    objects: int
    problems: list[Problem]
