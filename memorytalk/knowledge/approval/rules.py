"""Collect the rules that apply to a project, from the server's metas or from a plain git clone of them.

The metas are the team's knowledge, stored in git. A rule is a card's `forbid` pattern, which new code must not match.

A card belongs to the projects that own its top-level folder. Only the server's database has those owners, so they are
copied into the `forbid_in` field of each card that has a rule, as a list of project names, for use in a clone.
"""

import json
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from memorytalk.base.names import top_folder
from memorytalk.base.repositories import identify
from memorytalk.base.shipped import SHIPPED_LAYERS
from memorytalk.base.text import decode, fold, tidy
from memorytalk.base.values.rules import Rule
from memorytalk.knowledge.metas.file_scope import may_apply_to_files, rule_of
from memorytalk.knowledge.metas.layer import Document
from memorytalk.knowledge.metas.layer_file import parse_layer
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.projects import Projects


class Rules:
    def __init__(self, metas: Metas, projects: Projects) -> None:
        self._metas, self._projects = metas, projects

    def of(self, project: str, *, file: str | None = None) -> list[Rule]:
        """Return the rules that apply to a project, or only those that apply to one of its files."""
        catalog, head = self._metas.catalog, self._metas.repository.head

        def read(layer: str, path: str) -> Document:
            text = (head.read(f"{path}.{layer}/readme.md") or b"").decode(errors="replace")
            return self._metas.layers.known[layer].read("readme.md", text)

        cards = catalog.forbidding_cards()
        cards = cards.intersection(catalog.cards_about(file)) if file and cards else cards
        # The caller may still use the project's old name, if its agent's turn began before a rename.
        current_names = [self._projects.present_name(project)] if cards else []  # Without cards, skip the lookup.
        rules = _applicable_rules(
            cards, read, owners_of=lambda path, _: self._projects.owners_of(path), project_names=current_names
        )
        return list(rules)


def former_names_for(card: Mapping[str, Any], former_names: Callable[[str], Collection[str]]) -> list[dict[str, str]]:
    """Compute a card's `former_names` field, which lets a check without a server find a renamed project's rules."""
    projects = sorted(_projects_named_in(card)) if card.get("forbid") else []
    return [{"project": project, "was": name} for project in projects for name in sorted(former_names(project))]


def in_clone(folder: Path, names: Sequence[str]) -> list[Rule] | None:
    """Return a project's rules from a clone of the metas, or None if the clone does not know the project.

    `names` are the project's possible names, the most exact one last. A known project without rules gives an empty
    list. None is distinct so that the caller can report a wrong name, which would otherwise pass every check.
    """
    layers = {
        name: parse_layer((SHIPPED_LAYERS / f"{name}.yaml").read_text("utf-8"), builtin=True)
        for name in ("card", "issue")
    }

    def read_text(file: Path) -> str:
        return tidy(decode(file.read_bytes()) or "") if file.is_file() else ""

    def read(layer: str, path: str) -> Document:
        return layers[layer].read("readme.md", read_text(folder / f"{path}.{layer}/readme.md"))

    readmes = (file for file in folder.rglob("*.card/readme.md") if may_apply_to_files({"readme.md": read_text(file)}))
    cards = [file.parent.relative_to(folder).as_posix().removesuffix(".card") for file in readmes]
    fields_by_card = {path: read("card", path).fields for path in cards}
    projects_by_name = _projects_by_name(fields_by_card, [each.name for each in folder.iterdir() if each.is_dir()])
    matching_projects = next(
        (projects_by_name[fold(name)] for name in reversed(names) if fold(name) in projects_by_name), None
    )
    rules = list(
        _applicable_rules(
            cards,
            read,
            owners_of=lambda _, card: card.fields.get("forbid_in", ()),
            project_names=matching_projects or (),
        )
    )
    # Where every rule is team-wide, it makes no difference which project this is.
    is_all_team_wide = rules and not any(
        _projects_named_in(each) for each in fields_by_card.values() if each.get("forbid")
    )
    return rules if matching_projects or is_all_team_wide else None


def _projects_named_in(card: Mapping[str, Any]) -> set[str]:
    return {*card.get("forbid_in", ()), card.get("project", "*")} - {"*"}


def _projects_by_name(cards: Mapping[str, Mapping[str, Any]], folders: Collection[str]) -> dict[str, set[str]]:
    """Map case-folded names to projects. A current name overrides a former one, which overrides a folder's name."""
    by_name = {fold(folder): {folder} for folder in folders}
    # Renaming a project does not rename its folder, so a folder's name also stands for the projects that own it.
    for path, card in cards.items():
        # `top_folder` returns a name that is already case-folded.
        by_name.setdefault(top_folder(path), set()).update(card.get("forbid_in", ()))
    by_name |= {
        fold(each["was"]): {each["project"]} for card in cards.values() for each in card.get("former_names", ())
    }
    return by_name | {fold(name): {name} for card in cards.values() for name in _projects_named_in(card)}


def _applicable_rules(
    cards: Collection[str],
    read: Callable[[str, str], Document],
    owners_of: Callable[[str, Document], Collection[str]],
    project_names: Collection[str],
) -> Iterator[Rule]:
    for path in sorted(cards):
        card = read("card", path)
        folder_owners = owners_of(path, card)
        named_in_field = {card.fields.get("project", "*")} - {"*"}  # "*" means every project.
        # Both the folder and the `project` field must allow the project. An empty collection allows any project.
        applies = all(
            not allowed or set(map(fold, allowed)) & set(map(fold, project_names))
            for allowed in (folder_owners, named_in_field)
        )
        if applies and (rule := rule_of(path, card, read_issue=lambda issue: read("issue", issue))):
            yield rule


# The CLI may not import server code such as this module, so `memory.talk check` runs the module as a subprocess.
if __name__ == "__main__":
    metas, repository, *given_names = sys.argv[1:]  # The project's name is optional.
    print(json.dumps(in_clone(Path(metas), given_names or identify(Path(repository)).names), default=asdict))
