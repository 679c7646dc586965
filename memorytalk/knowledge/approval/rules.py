"""Collect the rules that apply to a project, from the server's metas or from a plain git clone of them.

The metas are the team's knowledge, stored in git. A rule is a card's `forbid` pattern, which new code must not match.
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
        # A turn that began before the project was renamed still uses the old name.
        names = [self._projects.present_name(project)] if cards else []
        return list(_applicable_rules(cards, read, lambda path, _: self._projects.owners_of(path), names))


def former_names_for(card: Mapping[str, Any], former_names: Callable[[str], Collection[str]]) -> list[dict[str, str]]:
    """Compute a card's `former_names` field, which lets a check without a server find a renamed project's rules."""
    projects = sorted(_projects_named_in(card)) if card.get("forbid") else []
    return [{"project": project, "was": name} for project in projects for name in sorted(former_names(project))]


def in_clone(folder: Path, names: Sequence[str]) -> list[Rule] | None:
    """Return a project's rules from a clone of the metas, or None if the clone does not know the project.

    `names` are the project's possible names, the most exact one last. Only the server knows which project owns a
    folder, so each card's `forbid_in` field is used instead.
    """
    layers = {
        name: parse_layer((SHIPPED_LAYERS / f"{name}.yaml").read_text("utf-8"), builtin=True)
        for name in ("card", "issue")
    }

    def text(file: Path) -> str:
        return tidy(decode(file.read_bytes()) or "") if file.is_file() else ""

    def read(layer: str, path: str) -> Document:
        return layers[layer].read("readme.md", text(folder / f"{path}.{layer}/readme.md"))

    readmes = (file for file in folder.rglob("*.card/readme.md") if may_apply_to_files({"readme.md": text(file)}))
    cards = [file.parent.relative_to(folder).as_posix().removesuffix(".card") for file in readmes]
    fields = {path: read("card", path).fields for path in cards}
    known = _projects_by_name(fields, [each.name for each in folder.iterdir() if each.is_dir()])
    projects = next((known[fold(name)] for name in reversed(names) if fold(name) in known), None)
    rules = list(_applicable_rules(cards, read, lambda _, card: card.fields.get("forbid_in", ()), projects or ()))
    # Where every rule is team-wide, it makes no difference which project this is.
    is_all_team_wide = rules and not any(_projects_named_in(each) for each in fields.values() if each.get("forbid"))
    return rules if projects or is_all_team_wide else None


def _projects_named_in(card: Mapping[str, Any]) -> set[str]:
    return {*card.get("forbid_in", ()), card.get("project", "*")} - {"*"}


def _projects_by_name(cards: Mapping[str, Mapping[str, Any]], folders: Collection[str]) -> dict[str, set[str]]:
    """Map case-folded names to projects. A current name overrides a former one, which overrides a folder's name."""
    known = {fold(folder): {folder} for folder in folders}
    for path, card in cards.items():  # A renamed project keeps the folder that has its first name.
        known.setdefault(top_folder(path), set()).update(card.get("forbid_in", ()))
    known |= {fold(each["was"]): {each["project"]} for card in cards.values() for each in card.get("former_names", ())}
    return known | {fold(name): {name} for card in cards.values() for name in _projects_named_in(card)}


def _applicable_rules(
    cards: Collection[str],
    read: Callable[[str, str], Document],
    owners_of: Callable[[str, Document], Collection[str]],
    names: Collection[str],
) -> Iterator[Rule]:
    for path in sorted(cards):
        card = read("card", path)
        # A card is limited to projects both by its folder and by its `project` field. An empty limit allows any.
        limits = (owners_of(path, card), {card.fields.get("project", "*")} - {"*"})
        is_ours = all(not projects or set(map(fold, projects)) & set(map(fold, names)) for projects in limits)
        if is_ours and (rule := rule_of(path, card, lambda issue: read("issue", issue))):
            yield rule


if __name__ == "__main__":  # `memory.talk check` runs this as a subprocess, so that it imports no server code.
    metas, repository, *project = sys.argv[1:]
    print(json.dumps(in_clone(Path(metas), project or identify(Path(repository)).names), default=asdict))
