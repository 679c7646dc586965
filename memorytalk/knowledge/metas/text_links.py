"""Find and update Markdown links from an object's text to other objects, resolving them as the web page does."""

import posixpath
import re
from collections.abc import Callable, Collection
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt

from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, parent_of

# Only blocks are parsed, to tell which lines are code.
_MARKDOWN = MarkdownIt().disable("inline")
# A code span comes first, so that a link inside one is passed over.
_LINK = re.compile(
    r"(?P<ticks>`{1,3})[^`]*(?P=ticks)"
    r"|(?P<lead>\]\( {0,3}|^ {0,3}\[[^\]]{1,200}\]: {0,3})(?P<href><[^<>]{1,2000}>|(?:[^\s()<>]|\([^\s()]*\)){1,2000})"
)
_NEEDS_QUOTING = re.compile(r"[\s()<>#%?]")


def targets_in(text: str, source: Address, layers: Collection[str]) -> set[Address]:
    found: set[Address] = set()

    def collect(href: str) -> str:
        if link := _resolve(href, source, layers):
            target, _ = link
            found.add(target)
        return href

    _map_links(text, collect)
    return found


def relinked(
    text: str, source: Address, old: Address, new: Address, layers: Collection[str], exists: Callable[[Address], bool]
) -> str:
    """Return the text of `source` with its links updated for the move of `old` to `new`.

    A link to anything outside the metas, such as a project's file, stays as it is.
    """
    source_after_move = new if source == old else source

    def follow(href: str) -> str:
        if (link := _resolve(href, source, layers)) is None or not exists(link[0]):
            return href
        target, file_in_target = link
        if target == old:
            target = new
        if _resolve(href, source_after_move, layers) == (target, file_in_target):
            return href
        relative = "../" + posixpath.relpath(
            f"/{target.location}{file_in_target}", f"/{parent_of(source_after_move.path)}"
        )
        _, mark, fragment = href.strip("<>").partition("#")
        return _NEEDS_QUOTING.sub(lambda found: quote(found[0]), relative) + mark + fragment.replace(" ", "%20")

    return _map_links(text, follow)


def _map_links(text: str, change: Callable[[str], str]) -> str:
    if "](" not in text and "]:" not in text:
        return text
    blocks = (token.map for token in _MARKDOWN.parse(text) if token.type in ("fence", "code_block") and token.map)
    code_lines = {number for start, end in blocks for number in range(start, end)}

    def replace(found: re.Match[str]) -> str:
        return found["lead"] + change(found["href"]) if found["href"] else found[0]

    return "\n".join(
        line if line_number in code_lines else _LINK.sub(replace, line)
        for line_number, line in enumerate(text.split("\n"))
    )


def _resolve(href: str, source: Address, layers: Collection[str]) -> tuple[Address, str] | None:
    """Return the object that a link points to, and the file within it, or None for an external link.

    A bare title refers to an object of the same layer in the same folder.
    """
    link_path = unquote(href.strip("<>").partition("#")[0])
    if not link_path or re.match(r"\w+:|//", link_path):
        return None
    # `../` leaves the object's own folder, as it does on disk. Any other relative link starts beside the object.
    if link_path.startswith("/"):
        start = ""
    elif link_path.startswith("../"):
        start = source.path
    else:
        start = parent_of(source.path)
    location = posixpath.normpath("/" + f"{start}/{link_path}".lstrip("/"))[1:]
    target = address_of(location, layers)
    if target.layer == ORIGIN and not re.search(r"\.\w+$", location, re.ASCII):
        return Address(source.layer, location), ""
    return target, location.removeprefix(target.location)
