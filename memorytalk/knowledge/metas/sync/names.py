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
    spare_length = min(
        limits.PATH_CHARACTERS - len(longest),
        limits.PATH_BYTES - len(longest.encode()),
        limits.NAME_BYTES - len(name_of(location).encode()),
    )

    def numbered(number: int) -> str:
        number_text = f" ({number})"
        excess = max(len(number_text) - spare_length, 0)
        short_stem = stem[: len(stem) - excess].rstrip()
        return join(parent_of(location), f"{short_stem}{number_text}{suffix}".lstrip())

    return next(path for path in map(numbered, count(2)) if not is_taken(path))
