"""Merge the parts of an issue that need special handling in a sync: positions, their ids, and decisions.

An issue is a question under discussion, and a position is one proposed answer, with an id such as `p2`. Here a position
is identified by its file name, because two homes (installations) may give the same id to different positions.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import pygit2

from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.values.metas import Argument
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.issues import (
    DECIDED_ELSEWHERE,
    DECIDED_ELSEWHERE_ZH,
    argument_items,
    arguments_heading_in,
    claim_in_name,
    with_argument,
)
from memorytalk.knowledge.metas.layer import Document, Layer
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.sync.texts import merge_documents, merge_list, three_way

Files = dict[str, str]
# One object's files in the common ancestor, on our side and on their side. An empty dict means that it is absent.
Versions = tuple[Files, Files, Files]
README = "readme.md"


def align_positions(layer: Layer, issues: Mapping[str, Versions]) -> tuple[dict[str, Versions], list[str]]:
    """Give each position the same id in all three versions, and update the decisions and links that refer to it.

    Return the updated issues, and the paths of those in which two positions had the same id.
    """
    issues = {path: _separate_same_named(layer, versions) for path, versions in issues.items()}
    # For each of the three versions, this maps an issue's path to its {old id: new id}.
    renumbered: list[dict[str, dict[str, str]]] = [{}, {}, {}]
    collided_paths = []
    for path, versions in issues.items():
        ids_by_version = [_position_ids(layer, files) for files in versions]
        agreed_ids = _assign_ids(*ids_by_version)
        for side, ids in zip(renumbered, ids_by_version, strict=True):
            side[path] = {old: agreed_ids[file] for file, old in ids.items() if old != agreed_ids[file]}
        # A position gets an id that it has in none of the versions only if its own id was taken.
        if any(new not in [ids.get(file) for ids in ids_by_version] for file, new in agreed_ids.items()):
            collided_paths.append(path)
    aligned = {}
    for path, versions in issues.items():
        base, ours, theirs = (_renumber(layer, path, *pair) for pair in zip(versions, renumbered, strict=True))
        aligned[path] = (base, ours, theirs)
    return aligned, collided_paths


def follow_renumbering(layer: Layer, issue: Address, files: Files, then: Snapshot, now: Snapshot) -> Files:
    """Update an issue's files for each position, its own or a linked one, whose id changed from `then` to `now`."""
    return _renumber(layer, issue.path, files, _new_ids(layer, {issue.path, *_linked_issues(layer, files)}, then, now))


def follow_links(layer: Layer, issue: Address, files: Files, then: Snapshot, now: Snapshot) -> Files:
    """Update an issue's links to other issues' positions whose ids changed from `then` to `now`."""
    return _renumber(layer, issue.path, files, _new_ids(layer, _linked_issues(layer, files) - {issue.path}, then, now))


def merge_position(git: pygit2.Repository, *versions: Document) -> tuple[Document, bool]:
    """Merge three versions of a position, and return the result and whether there was a conflict.

    The reasoning is merged by line, and the arguments as a list. On a conflict the result contains both texts.
    """
    reasonings, argument_lists = zip(*(argument_items(version.body) for version in versions), strict=True)
    merged = merge_documents(
        git, *(replace(version, body=reasoning) for version, reasoning in zip(versions, reasonings, strict=True))
    )
    both = merged.with_both()
    base_heading, our_heading, their_heading = (arguments_heading_in(version.body) for version in versions)
    heading = three_way(base_heading, our_heading, their_heading, both_changed=min)
    body = "\n\n".join(filter(None, [both.body, heading, *merge_list(*argument_lists)]))
    return Document(both.fields, body), merged.clashed


def resolve_decisions(layer: Layer, versions: Versions) -> tuple[Versions, dict[str, Any] | None]:
    """Resolve two conflicting decisions by writing the winner to both sides.

    A person's decision beats an unreviewed one; otherwise the later one wins. Return the updated versions and the
    overruled decision, which is None if there was no conflict.
    """
    before, *decisions = (decision_in(layer, files) for files in versions)
    if not all(decisions) or before in decisions or decisions[0] == decisions[1]:
        return versions, None
    loser, winner = sorted(decisions, key=lambda each: ("unreviewed" not in each, each.get("date", ""), repr(each)))
    ours, theirs = (
        files | {README: layer.revise(README, files[README], {"decision": winner})} for files in versions[1:]
    )
    return (versions[0], ours, theirs), loser


def restore_decided_positions(
    layer: Layer, merged: Files, versions: Versions, overruled: Mapping[str, Any] | None
) -> Files:
    """Restore any position that one side decided for and the other side removed.

    An overruled decision is recorded as an argument under its position.
    """
    files = dict(merged)
    sources = {id_: (file, side[file]) for side in versions for file, id_ in _position_ids(layer, side).items()}
    for decision in (decision_in(layer, merged), overruled):
        if decision and decision["position"] in sources:
            file, text = sources[decision["position"]]
            files.setdefault(file, text)
            if decision is overruled:
                argument = decision_as_argument(decision, claim_in_name(file))
                body = with_argument(layer.read(file, files[file]).body, argument)
                files[file] = layer.revise(file, files[file], fields={}, body=body)
    return files


def decision_in(layer: Layer, files: Files) -> dict[str, Any]:
    return dict(layer.read(README, files.get(README, "")).fields.get("decision", {}))


def decision_as_argument(decision: Mapping[str, Any], claim: str) -> Argument:
    """Record an overruled decision as an argument for its position, in the language of that position's claim."""
    text, labels = DECIDED_ELSEWHERE, {"date": "Date: ", "card": "Card: ", "verdict": "Verdict: "}
    if is_mostly_unspaced(claim):
        text, labels = DECIDED_ELSEWHERE_ZH, {"date": "日期：", "card": "卡片：", "verdict": "理由："}
    details = "".join(f" {label}{decision[name]}" for name, label in labels.items() if name in decision)
    return Argument(stance="for", text=text + details, evidence=[], by=decision.get("by"))


def _position_ids(layer: Layer, files: Files) -> dict[str, str]:
    """Map each position's file name to its id."""
    fields = {file: layer.read(file, text).fields for file, text in files.items() if file != README}
    return {file: str(found["id"]) for file, found in fields.items() if "id" in found}


def _linked_issues(layer: Layer, files: Files) -> set[str]:
    """Return the paths of the issues whose positions these files may link to."""
    return {link.target.path.rpartition("#")[0] for link in layer.links(files) if link.target.layer == "issue"} - {""}


def _new_ids(layer: Layer, issues: set[str], then: Snapshot, now: Snapshot) -> dict[str, dict[str, str]]:
    """Map old position ids to new ones, for each of the issues."""
    found = {}
    for path in issues:
        old, new = (_position_ids(layer, side.files(Address("issue", path))) for side in (then, now))
        found[path] = {old[file]: new[file] for file in old.keys() & new.keys() if old[file] != new[file]}
    return found


def _assign_ids(base: dict[str, str], ours: dict[str, str], theirs: dict[str, str]) -> dict[str, str]:
    """Choose a unique id for each position file."""
    merged_ids = {
        file: three_way(base.get(file), ours.get(file), theirs.get(file), both_changed=min)
        for file in base | ours | theirs
    }
    wanted_ids = {file: id_ or base[file] for file, id_ in merged_ids.items()}
    free_ids = (f"p{number}" for number in count(max((int(id_[1:]) for id_ in wanted_ids.values()), default=0) + 1))
    agreed_ids: dict[str, str] = {}
    # When positions want the same id, one from the common ancestor comes first, then a new one, then a removed one.
    for file in sorted(
        wanted_ids, key=lambda file: (merged_ids[file] is None, base.get(file) != wanted_ids[file], file)
    ):
        agreed_ids[file] = next(free_ids) if wanted_ids[file] in agreed_ids.values() else wanted_ids[file]
    return agreed_ids


def _separate_same_named(layer: Layer, versions: Versions) -> Versions:
    """Rename one of two different new positions that have the same file name.

    A file is named after the start of its position's claim, so two long claims that begin alike get the same name.
    """
    base, ours, theirs = (dict(files) for files in versions)
    for file in sorted((ours.keys() & theirs.keys()) - base.keys() - {README}):
        our_claim, their_claim = (
            layer.read(file, side[file]).fields.get("claim", claim_in_name(file)) for side in (ours, theirs)
        )
        if our_claim != their_claim:
            side = ours if our_claim > their_claim else theirs
            names = (f"{file.removesuffix('.md')} ({number}).md" for number in count(2))
            name = next(name for name in names if name not in ours | theirs)
            side[name] = layer.revise(name, side.pop(file), {"claim": max(our_claim, their_claim)})
    return base, ours, theirs


def _renumber(layer: Layer, path: str, files: Files, renumbered: Mapping[str, Mapping[str, str]]) -> Files:
    def follow(_name: str, field: Field, target: str) -> str:
        issue, _, position = target.rpartition("#")
        new_id = renumbered.get(issue, {}).get(position) if field.layer == "issue" else None
        return f"{issue}#{new_id}" if new_id else target

    if not any(renumbered.values()):
        return files
    own_new_ids, result = renumbered.get(path, {}), dict(files)
    for file, text in files.items():
        document = layer.read(file, text)
        fields = layer.fields_of(file).map_paths(document.fields, follow)
        id_places = [
            (fields, "id"),
            (fields.get("decision", {}), "position"),
            (fields.get("challenge", {}), "position"),
        ]
        for holder, name in id_places:
            if holder.get(name) in own_new_ids:
                holder[name] = own_new_ids[holder[name]]
        if fields != document.fields:
            result[file] = front_matter.render(fields, document.body)
    return result
