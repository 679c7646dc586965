"""Ids may be shortened to any prefix or suffix that is unique."""

from collections.abc import Iterable

from memorytalk.errors import Invalid, NotFound
from memorytalk.text import shorten


def resolve_id(given: str, ids: Iterable[str], what: str, *, hint: str) -> str:
    matches = [full for full in ids if given and (full.startswith(given) or full.endswith(given))]
    if given in matches:
        return given
    if not matches:
        raise NotFound(f"There is no {what} {shorten(given)!r}.", hint=hint)
    if len(matches) > 1:
        raise Invalid(
            f"{given!r} is ambiguous: it matches {', '.join(sorted(matches)[:5])}.", hint="Give more of the id."
        )
    return matches[0]
