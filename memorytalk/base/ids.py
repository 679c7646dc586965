"""Build and parse worklet ids, and resolve abbreviated ids of any kind.

A worklet is an agent, a shell or a web page that is open in a work, which is one task. Its id is `WORK-wNUMBER`.
"""

from collections.abc import Iterable

from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.errors import Invalid, NotFound


def worklet_id(work: str, number: int) -> str:
    return f"{work}-w{number}"


def work_of(worklet: str) -> str:
    return worklet.rpartition("-w")[0]


def number_of(worklet: str) -> int:
    return int(worklet.rpartition("-w")[2])


def resolve_id(given: str, ids: Iterable[str], what: Phrase, *, hint: str) -> str:
    """Return the id that `given` abbreviates. Any unique prefix or suffix is accepted."""
    matches = [full for full in ids if given and (full.startswith(given) or full.endswith(given))]
    if given in matches:
        return given
    if not matches:
        raise NotFound(Phrase("id.not_found", "There is no {} {!r}.", what, shorten(given)), hint=hint)
    if len(matches) > 1:
        raise Invalid(
            Phrase("id.ambiguous", "{!r} is ambiguous: it matches {}.", given, ", ".join(sorted(matches)[:5])),
            hint="Give more of the id.",
        )
    return matches[0]
