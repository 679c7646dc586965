"""Define the kind of search result that is a passage of a project's documents, commits or conversations, or of a chat.

`knowledge.sources` indexes and renders the passages.
"""

from typing import cast

from memorytalk.base.values.standing import Standing
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Kind


class PassageKind(Kind):
    section = "From the project's documents, history and conversations"

    def standing(self, match: Match, trust: Trust) -> Standing:
        return cast(Standing, match.status)
