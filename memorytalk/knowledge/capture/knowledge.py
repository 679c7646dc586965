"""Look up the existing memories, cards and issues that an extracted memory may repeat or contradict.

An utterance is one message from a person or an agent. Cards and issues are both called metas.
"""

from contextlib import suppress
from dataclasses import dataclass

from memorytalk.base.names import top_folder
from memorytalk.base.text import fold
from memorytalk.base.text_comparison import gist
from memorytalk.base.values.memories import Memory
from memorytalk.errors import NotFound
from memorytalk.knowledge.capture.speech import Utterance
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.search import Search
from memorytalk.works.projects import Projects

# At most this many of the latest memories are read for each filter.
_LATEST = 1000
# The model is shown at most this many related cards, and as many memories.
_NEAREST = 4


@dataclass(frozen=True)
class Known:
    """A known item is an existing memory, named by its id, or a meta, named by its path."""

    id: str
    text: str
    memory: Memory | None = None
    # This is a card's `project` field, in which "*" means every project.
    project: str = "*"

    @property
    def card(self) -> str | None:
        """Return the meta's path or, for a memory, the path of the card that was made from it, if any."""
        return self.memory.card if self.memory else self.id


class Knowledge:
    def __init__(self, memories: Memories, metas: Metas, search: Search, projects: Projects) -> None:
        self._memories, self._metas, self._search, self._projects = memories, metas, search, projects

    def memories(self, utterance: Utterance) -> list[Memory]:
        """Return the latest memories that the speaker's agent may have been given.

        They are listed and not searched, because a search would mark them as recalled, which stops them from fading.
        """
        # The first filter lists the memories of all projects, which may crowd out this project's. The second lists only
        # this project's.
        filters = {Filter(is_note=False), Filter(is_note=False, namespace=utterance.namespace)}
        pages = [self._memories.page(wanted, limit=_LATEST, by=utterance.actor) for wanted in filters]
        return list({memory.id: memory for page in pages for memory in page.memories}.values())

    def nearest(self, text: str, utterance: Utterance) -> list[Known]:
        """Return the cards and memories closest to a text, for showing to the model.

        They belong to the same project, and are visible to everyone who will see what is extracted from the text.
        """
        text_words = set(gist(text))

        def closeness(memory: Memory) -> float:
            memory_words = set(gist(memory.content))
            # The added 5 stops a very short memory from winning with a single shared word.
            return len(memory_words & text_words) / (len(memory_words) + 5)

        memories = sorted(current(self.memories(utterance), utterance), key=closeness, reverse=True)[:_NEAREST]
        return self.cards(text, utterance) + [
            Known(each.id, each.content, each) for each in memories if closeness(each)
        ]

    def cards(self, text: str, utterance: Utterance) -> list[Known]:
        """Return the cards closest to a text, among those of the whole team and of the utterance's project."""
        projects = [utterance.project] if utterance.project else []
        hidden_folders = set(map(fold, self._projects.folders_hidden_from(projects)))

        def applies(card: Known) -> bool:
            """Return whether both the card's top folder and its `project` field allow the project."""
            is_for_project = not utterance.project or fold(card.project) in ("*", fold(utterance.project))
            return is_for_project and top_folder(card.id) not in hidden_folders

        return list(filter(applies, self.metas(text, "card", limit=4 * _NEAREST)))[:_NEAREST]

    def metas(self, text: str, layer: str, *, limit: int = _NEAREST) -> list[Known]:
        found = []
        for hit in self._search(text, layer=layer, limit=limit).hits:
            with suppress(NotFound):  # Deleted since the search.
                meta = self._metas.read(self._metas.address(layer, hit.id))
                claims = [position.claim for position in meta.positions or []]
                content = "\n".join([meta.body.strip() or meta.title, *claims])
                found.append(Known(meta.path, content, project=str(meta.fields.get("project", "*"))))
        return found


def current(memories: list[Memory], utterance: Utterance) -> list[Memory]:
    """Return the memories that a new memory, extracted from this utterance, could repeat.

    They have not been replaced, do not expire, are not chat messages, and belong to the utterance's project or to none.
    If the new memory would be shared, they are shared too.
    """
    return [
        memory
        for memory in memories
        if not (memory.replaced_by or memory.expires_at or "chat" in memory.tags)
        and memory.namespace in (None, utterance.namespace)
        and (memory.shared or not utterance.work)
    ]
