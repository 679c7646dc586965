"""Split a document into its header fields and its sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from textwrap import indent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Front matter lies between two `---` or `+++` lines. It must start with a field, unlike text between horizontal rules.
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?:#.*\n| *\n)*[\w-]+ *[:=](?s:.*?)\n\1 *(?:\n|$)")
# A PEP starts with `Name: value` lines, like the header of an email.
_MAIL_HEADER = re.compile(r"(?:[A-Z][\w-]+:.*\n(?:[ \t]+\S.*\n)*){3,}(?=\n)")
_FIELD = re.compile(r"^([\w-]+) *[:=] *(.*(?:\n(?:[ \t]+|- )\S.*)*)", re.MULTILINE)
_COMMENT = re.compile(r" # [^\"'\n]*$", re.MULTILINE)
_UNUSUAL_SPACE = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)
# This matches a reStructuredText heading. Its groups are the optional overline, the title and the underline.
_UNDERLINED = re.compile(r"^(?:([=~^'\"`*+#-])\1{2,} *\n *)?(\S.*)\n([=~^'\"`*+#-])\3{2,} *$", re.MULTILINE)
# This matches a code directive or a line that ends in `::`, and then the indented block below it.
_LITERAL_BLOCK = re.compile(
    r"^(\.\. (?:code|code-block|sourcecode)::.*|(?!\.\. )\S.*::) *\n((?: *\n|[ \t]+\S.*\n?)+)", re.MULTILINE
)
_DIRECTIVE = re.compile(r"^\.\. (?:(?:code|sourcecode|image|figure)\S*::.*|[\w:-]+::|[_\[].*)", re.MULTILINE)
_ASCIIDOC_HEADING, _ASCIIDOC_FENCE = re.compile(r"^=+(?= \S)", re.M), re.compile(r"^(-{4,}|\.{4,}) *$", re.M)


@dataclass(frozen=True)
class Section:
    """A section is a heading and the blocks up to the next one. The text before the first heading has level 0."""

    heading: str
    level: int
    # Paragraphs, list items and table rows, each as it is written.
    prose: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    # The fields of the front matter or header, with their names in lower case.
    fields: dict[str, str]
    sections: list[Section]

    def under(self, section: Section) -> list[Section]:
        """Return the subsections of a section."""
        start = next(at for at, each in enumerate(self.sections) if each is section) + 1
        end = next((at for at in range(start, len(self.sections)) if self.sections[at].level <= section.level), None)
        return self.sections[start:end]


def outline_of(text: str, path: str = "") -> Outline:
    """Parse a document as Markdown, or as reStructuredText or AsciiDoc if the path has their extension."""
    match = _FRONT_MATTER.match(text) or _MAIL_HEADER.match(text)
    header = match[0] if match else ""
    raw_fields = _FIELD.findall(_COMMENT.sub("", header))
    fields = {name.lower(): " ".join(value.split()).strip("\"'") for name, value in raw_fields}
    return Outline(fields, list(_sections(_as_markdown(text[len(header) :], path))))


def _as_markdown(text: str, path: str) -> str:
    """Convert the headings and code blocks of reStructuredText or AsciiDoc to Markdown. An outline needs no more."""
    if path.endswith((".adoc", ".asciidoc")):
        return _ASCIIDOC_HEADING.sub(lambda marks: "#" * len(marks[0]), _ASCIIDOC_FENCE.sub("```", text))
    if not path.endswith((".rst", ".txt")):
        return _UNUSUAL_SPACE.sub(r"\1 ", text)
    # In reStructuredText, the first style of underline to appear is level 1, the next new style is level 2, and so on.
    levels: dict[tuple[str | None, str], int] = {}

    def heading(title: re.Match[str]) -> str:
        overline, words, underline = title.groups()
        level = levels.setdefault((overline, underline), len(levels) + 1)
        return f"{'#' * min(level, 6)} {words}"

    # Indent each literal block further, so that Markdown reads it as code.
    text = _LITERAL_BLOCK.sub(lambda block: f"{block[1]}\n\n{indent(block[2], ' ' * 8)}", text)
    return _UNDERLINED.sub(heading, _DIRECTIVE.sub("", text))


def _sections(text: str) -> Iterator[Section]:
    section = Section(heading="", level=0)
    tokens = _parser().parse(text)
    lines = text.split("\n")
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.type == "heading_open" and following and token.level == 0:
            yield section
            level = int(token.tag[1])  # The tag is `h1` to `h6`.
            section = Section(" ".join(following.content.lstrip("=").split()), level)
        elif token.type in ("paragraph_open", "tr_open") and token.map:
            section.prose.append("\n".join(lines[token.map[0] : token.map[1]]).strip())
    yield section


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Slow to import, and most commands read no document.

    # Only the blocks are wanted, and parsing what is inside them would take twice as long.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
