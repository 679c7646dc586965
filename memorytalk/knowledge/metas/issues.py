"""Parse and write an issue's positions and arguments.

An issue is a question under discussion, and a position is one proposed answer. Each position is a file under
`positions/`, whose body has the reasoning and then, under a heading, a list of arguments for and against it.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import cast

from memorytalk.base.names import clean_path, safe_name
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import fold, one_line
from memorytalk.base.values.metas import Argument, Position, Stance
from memorytalk.errors import BadPath, Invalid
from memorytalk.knowledge.metas.layer import Document, Layer
from memorytalk.knowledge.metas.paths import Address, name_of

ARGUMENTS_HEADING = "## Arguments"
# Two homes (installations of memory.talk) may decide one issue differently. When they sync, one decision is overruled,
# and this argument is added to the position that it had chosen.
DECIDED_ELSEWHERE = "Decided for this position, while another home went another way."
DECIDED_ELSEWHERE_ZH = "这里选择了此立场，而另一个实例作出了不同的决定。"
_HEADING = re.compile(r"^## +(?:Arguments|论证) *$", re.MULTILINE | re.IGNORECASE)
_ITEM = re.compile(r"^[-*+] +", re.MULTILINE)
_STANCE = re.compile(r"\[(for|against|note)\] *", re.IGNORECASE)
_DETAIL = re.compile(r"- (evidence|by): (.*)")


def read_positions(layer: Layer, files: Mapping[str, str], by_age: Callable[[], Sequence[str]]) -> list[Position]:
    """Return an issue's positions, ranked ones first and then by id.

    Files without an id are numbered oldest first. `by_age` gives that order, and is called only if it is needed.
    """
    documents = _position_documents(layer, files)
    ids = {file: str(document.fields["id"]) for file, document in documents.items() if "id" in document.fields}
    unnumbered = sorted(documents.keys() - ids.keys())
    if len(unnumbered) > 1:
        ages = {file: age for age, file in enumerate(by_age())}
        unnumbered.sort(key=lambda file: ages.get(file, len(ages)))
    taken_ids = set(ids.values())
    first_number = highest_reserved_number(layer, files) + 1
    free_ids = (f"p{number}" for number in count(first_number) if f"p{number}" not in taken_ids)
    for file in unnumbered:
        ids[file] = next(free_ids)
    positions = [_position(ids[file], file, document) for file, document in documents.items()]
    # Comparing the ids by length first puts p9 before p10.
    return sorted(positions, key=lambda p: (p.rank is None, p.rank or 0, len(p.id), p.id))


def highest_reserved_number(layer: Layer, files: Mapping[str, str]) -> int:
    """Return the number in the issue's `ids_used` field, or 0 if it is missing or out of range.

    New positions are numbered above it, so that the id of a removed position is not used again.
    """
    used = layer.read("readme.md", files.get("readme.md", "")).fields.get("ids_used", 0)
    return int(used) if 0 <= used < 10**6 else 0


def evidence_in(layer: Layer, files: Mapping[str, str]) -> set[str]:
    bodies = (layer.read(file, text).body for file, text in files.items() if "- evidence: " in text)
    return {
        each for _, arguments in map(split_arguments, bodies) for argument in arguments for each in argument.evidence
    }


def map_evidence(text: str, change: Callable[[str], str]) -> str:
    """Return a position's text with each piece of evidence replaced by `change(evidence)`."""
    return re.sub(r"^( +- evidence: )(.*)", lambda line: line[1] + change(line[2]), text, flags=re.MULTILINE)


def check_position_ids(layer: Layer, address: Address, files: Mapping[str, str]) -> None:
    ids = [document.fields["id"] for document in _position_documents(layer, files).values() if "id" in document.fields]
    for position_id, uses in Counter(ids).items():
        if not re.fullmatch(r"p[1-9][0-9]{0,5}", position_id) or uses > 1:
            raise Invalid(
                Phrase(
                    "issue.bad_position_id",
                    "A position of {} has the id {!r}, which is malformed or used twice.",
                    address,
                    position_id,
                ),
                hint="Number positions p1, p2 and so on, or leave `id` out.",
            )


def position_file(issue: Address, claim: str, position_id: str, taken: Collection[str]) -> str:
    """Choose the file name for a new position, based on its claim and different from the names in `taken`."""
    name = safe_name(claim) or position_id
    try:
        # `clean_path` is called only to check the longest path that the file might get. It raises if that is too long.
        clean_path(f"{issue.location}/positions/{name} ({position_id}).md")
    except BadPath:  # The issue's own path leaves no room for the claim.
        name = position_id
    if fold(f"positions/{name}.md") in map(fold, taken):
        name = f"{name} ({position_id})"
    return f"positions/{name}.md"


def claim_in_name(file: str) -> str:
    return name_of(file).removesuffix(".md")


def with_argument(body: str, argument: Argument) -> str:
    """Append an argument to a position's body. Existing text is not reformatted, so hand edits are preserved."""
    first, *rest = argument.text.split("\n")
    # Escape any line of the text that would be parsed as an `evidence` or `by` line.
    rest = [f"\\{line}" if _DETAIL.match(line.lstrip("\\")) else line for line in rest]
    details = [f"- evidence: {one_line(evidence)}" for evidence in argument.evidence if evidence.strip()]
    details += [f"- by: {argument.by}"] if argument.by else []
    item = "\n".join([f"- [{argument.stance}] {first}", *(f"  {line}" if line else "" for line in rest + details)])
    if not _HEADING.search(body):
        body = f"{body}\n\n{ARGUMENTS_HEADING}"
    return f"{body}\n\n{item}".strip("\n")


def split_arguments(body: str) -> tuple[str, list[Argument]]:
    """Split a position's body into its reasoning and the arguments listed under the last arguments heading."""
    reasoning, items = argument_items(body)
    return reasoning, [_argument(item.removeprefix("- ")) for item in items]


def argument_items(body: str) -> tuple[str, list[str]]:
    """Split a body as `split_arguments` does, but return each argument as unparsed Markdown."""
    if not (headings := list(_HEADING.finditer(body))):
        return body, []
    lead, *items = _ITEM.split(body[headings[-1].end() :])
    reasoning = f"{body[: headings[-1].start()].strip()}\n\n{lead.strip()}".strip()
    return reasoning, [f"- {item.rstrip()}" for item in items]


def arguments_heading_in(body: str) -> str:
    """Return the heading of a position's arguments as its author wrote it, or else the default heading."""
    headings: list[str] = _HEADING.findall(body)
    return headings[-1] if headings else ARGUMENTS_HEADING


def _argument(item: str) -> Argument:
    stance = _STANCE.match(item)
    first, *rest = item[stance.end() if stance else 0 :].split("\n")
    lines, details = [first], []
    for line in (line.removeprefix("  ") for line in rest):
        if detail := _DETAIL.match(line):
            details.append((detail[1], detail[2]))
        else:
            lines.append(line[1:] if _DETAIL.match(line.lstrip("\\")) else line)
    return Argument(
        stance=cast(Stance, stance[1].lower()) if stance else "note",
        text="\n".join(lines).strip(),
        evidence=[value for name, value in details if name == "evidence"],
        by=dict(details).get("by"),
    )


def _position_documents(layer: Layer, files: Mapping[str, str]) -> dict[str, Document]:
    return {file: layer.read(file, text) for file, text in files.items() if file.startswith("positions/")}


def _position(position_id: str, file: str, document: Document) -> Position:
    reasoning, arguments = split_arguments(document.body)
    return Position(
        id=position_id,
        claim=document.fields.get("claim") or claim_in_name(file),
        file=file,
        rank=document.fields.get("rank"),
        verdict=document.fields.get("verdict", ""),
        reasoning=reasoning,
        arguments=arguments,
        links=document.fields.get("links", []),
    )
