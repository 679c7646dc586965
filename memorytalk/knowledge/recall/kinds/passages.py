"""Define the kind for a project's sources and for saved chats. `knowledge.sources` indexes and renders them."""

from typing import cast

from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Kind


class PassageKind(Kind):
    section = "From the project's documents, history and conversations"

    def standing(self, match: Match, trust: Trust) -> Standing:
        return cast(Standing, match.status)
