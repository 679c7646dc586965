"""The rules that hold in a project, from the server's metas or from a plain clone of them."""

import json
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from pathlib import Path

from memorytalk.base.repositories import identify
from memorytalk.base.shipped import SHIPPED_LAYERS
from memorytalk.base.text import decode, fold, tidy
from memorytalk.base.values.rules import Rule
from memorytalk.knowledge.metas.layer import Document
from memorytalk.knowledge.metas.layer_file import parse_layer
from memorytalk.knowledge.metas.placing import is_placed, rule_of
from memorytalk.knowledge.metas.store import Metas
from memorytalk.works.projects import Projects


class Rules:
    def __init__(self, metas: Metas, projects: Projects) -> None:
        self._metas, self._projects = metas, projects

    def of(self, project: str, *, file: str | None = None) -> list[Rule]:
        catalog, head = self._metas.catalog, self._metas.repository.head

        def read(layer: str, path: str) -> Document:
            text = (head.read(f"{path}.{layer}/readme.md") or b"").decode(errors="replace")
            return self._metas.layers.known[layer].read("readme.md", text)

        cards = catalog.forbidding_cards()
        cards = cards.intersection(catalog.cards_about(file)) if file and cards else cards
        return list(_holding(cards, read, lambda path, _: self._projects.owners_of(path), [project]))


def in_clone(folder: Path, names: Collection[str]) -> list[Rule]:
    """Only the server knows which project owns a folder, so a card's `forbid_in` stands in for that."""
    layers = {
        name: parse_layer((SHIPPED_LAYERS / f"{name}.yaml").read_text("utf-8"), builtin=True)
        for name in ("card", "issue")
    }

    def text(file: Path) -> str:
        return tidy(decode(file.read_bytes()) or "") if file.is_file() else ""

    def read(layer: str, path: str) -> Document:
        return layers[layer].read("readme.md", text(folder / f"{path}.{layer}/readme.md"))

    placed = (file for file in folder.rglob("*.card/readme.md") if is_placed({"readme.md": text(file)}))
    cards = [file.parent.relative_to(folder).as_posix().removesuffix(".card") for file in placed]
    return list(_holding(cards, read, lambda _, card: card.fields.get("forbid_in", ()), names))


def _holding(
    cards: Collection[str],
    read: Callable[[str, str], Document],
    owners_of: Callable[[str, Document], Collection[str]],
    names: Collection[str],
) -> Iterator[Rule]:
    for path in sorted(cards):
        card = read("card", path)
        limits = (owners_of(path, card), {card.fields.get("project", "*")} - {"*"})
        is_ours = all(not projects or set(map(fold, projects)) & set(map(fold, names)) for projects in limits)
        if is_ours and (rule := rule_of(path, card, lambda issue: read("issue", issue))):
            yield rule


if __name__ == "__main__":  # For `memory.talk check`, which imports no server code.
    metas, repository, *project = sys.argv[1:]
    print(json.dumps([asdict(rule) for rule in in_clone(Path(metas), project or identify(Path(repository)).names)]))
