"""Record who sent a text to an agent, since the agent's transcript shows every prompt as its own user's."""

from dataclasses import dataclass

from memorytalk.base.actor import Actor
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.masking import sanitized
from memorytalk.base.masking.values import MASK, Span
from memorytalk.works.trace.withheld import Withheld

# This is the sender's name for any agent. No user has this name.
_PROGRAM = ""
# A sender wrote a part of a prompt if the sender's phrases cover more than this share of the part.
_AUTHORSHIP_SHARE = 0.7


@dataclass(frozen=True)
class Senders:
    """Remember the texts that were sent to agents, in order to tell later who wrote a part of a prompt.

    A text is stored as digests of its phrases, in one list for each sender and place. A place is a work (task) or a
    conversation. A part of a prompt is attributed to a sender if most of that part is on the sender's list.
    """

    _lists: Withheld

    @if_there_is_room()
    def note(self, place: str, text: str, *, by: Actor) -> None:
        """Record a text that an agent's own user did not type."""
        self._lists.add(_list_name(place, _PROGRAM if by.is_agent else by.name), [_comparable(sanitized(text))])

    def author(self, prompt: str, part: Span, *, places: list[str], user: str) -> str | None:
        """Return who wrote a part of a prompt that `user`'s agent received, or None if a program did."""
        start, end = part
        prompt = _comparable(prompt)
        senders = set()
        for prefix in (_list_name(place, sender="") for place in places):
            for list_name in self._lists.names_under(prefix):
                covered_characters = sum(
                    max(min(end, span_end) - max(start, span_start), 0)
                    for span_start, span_end in self._lists.spans(list_name, prompt)
                )
                if covered_characters > _AUTHORSHIP_SHARE * (end - start):
                    senders.add(list_name.removeprefix(prefix))
        # If several people sent the same text, `min` picks the same one of them every time.
        return None if _PROGRAM in senders else min(senders, default=user)


def _comparable(masked: str) -> str:
    """Replace each mask, which stands for a removed secret, with a plain word of the same length.

    `Withheld` removes masks from the texts that it stores, but not from those that it searches. Without this step, the
    phrases that contain a mask would therefore never match.
    """
    return masked.replace(MASK, f" {'x' * (len(MASK) - 2)} ")


def _list_name(place: str, sender: str) -> str:
    return f"{place}/sent by/{sender}"
