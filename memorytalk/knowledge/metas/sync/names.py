"""Find a free name for one of two files or objects that a sync would put at the same path."""

from collections.abc import Callable
from itertools import count

from memorytalk.base import limits
from memorytalk.knowledge.metas.paths import join, name_of, parent_of


def second_name(location: str, is_taken: Callable[[str], bool], *, longest: str = "") -> str:
    """Return a free numbered name, such as `notes (2).md` for `notes.md`.

    `longest` is the longest path at or under `location`. The name is shortened so that this path stays within the
    length limits.
    """
    stem, dot, suffix = name_of(location).rpartition(".")
    stem, suffix = (stem, dot + suffix) if stem else (name_of(location), "")
    longest = longest or location
    room = min(
        limits.PATH_CHARACTERS - len(longest),
        limits.PATH_BYTES - len(longest.encode()),
        limits.NAME_BYTES - len(name_of(location).encode()),
    )
    marks = (f" ({number})" for number in count(2))
    names = (f"{stem[: len(stem) - max(len(mark) - room, 0)].rstrip()}{mark}{suffix}".lstrip() for mark in marks)
    return next(path for name in names if not is_taken(path := join(parent_of(location), name)))
