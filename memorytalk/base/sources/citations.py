"""Recognise decision records by their paths, and find where code, commits and documents cite them.

A decision record is a document such as an ADR or an RFC. It has up to two labels: its file's name, and its series and
number, as in `adr 7`. A citation is reduced to such a label too, so a record and a citation can be matched whichever
was indexed first.
"""

import re
from pathlib import PurePosixPath

# The names of series: ADR, RFC, RFD, and names like PEP, KEP, BIP and EIP.
_SERIES = r"adr|rfc|rfd|[a-z]ep|[a-s]ip"
_ENDINGS = (".md", ".rst", ".adoc")
# A line of code is checked for citations only if it contains one of these strings.
CITING = ("ADR", "adr", "Adr", "RFC", "rfc", "RFD", "EP ", "EP-", "IP-", "pep-", ":pep:", *_ENDINGS)
# This matches a citation such as `ADR-7`, or a list such as `ADRs 0007, 0008`, whose later numbers must start with 0.
# It does not use `\b`, because Chinese has no space around a citation.
_NUMBERED = re.compile(
    r"(?<![A-Za-z0-9])((?i:adr|rfc|rfd|pep|kep)|[A-Z]EP|[A-S]IP)s?[-_ /#\[:`]{0,3}"
    r"(\d{1,5}(?:(?:/|, ?| and )0\d+)*)(?!\d)"
)
# This matches a document's file name and captures its stem, or its folder if the file is a README or an index.
# It skips non-ASCII letters directly before a leading number, so the stem of `见0007-retry.md` is `0007-retry`.
_BY_FILE = re.compile(
    r"(?<![\w.-])(?:[^\W0-9a-zA-Z]+(?=\d))?([\w.-]{4,120}?)(?:/README|/index)?\.(?:mdx?|rst|adoc)(?![A-Za-z0-9])"
)
# This matches numbers without a series, such as `12` or `12 and 14`, but not a date, or a count such as `2 services`.
_BARE_NUMBERS = re.compile(r"[^\w#]*(?!\d{4}-\d\d-\d\d)\d{1,5}(?:(?:[\"', -]+| and )\d{1,5})*(?!\d|-\d| [a-z])")
# This matches the series and the number in a name such as `adr-0012`. The year of a date does not count.
_LEADING_NUMBER = re.compile(rf"(?:({_SERIES})[-_ ]?)?(\d{{1,5}})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
# This matches a folder whose name gives the series of the records in it, such as `rfcs/`.
_FOLDER_SERIES = re.compile(r"(?:^|[/._-])(rfc|rfd|pep|kep)s?/|^(text)/", re.IGNORECASE)
# This matches a folder in which projects usually file their decision records, such as `adr/` or `design-docs/`.
_FOLDER = re.compile(
    r"(^|/)[._]?((\w+[-_ ])?(adrs?|madr|decisions?|rfcs?|rfds?|proposals)([-_ ](records?|logs?))?|[pk]eps?|enhancements"
    r"|designs|design([-_ ]?(docs?|notes?))?|[^/]*(决策|决定|提案|设计)(记录|文档)?)/",
    re.IGNORECASE,
)
# This matches a file name that starts with a series and a number, such as `rfc-12.md`.
_FILE = re.compile(rf"({_SERIES})[-_ ]?\d+", re.IGNORECASE)


def is_filed_as_record(path: str) -> bool:
    """Tell whether a document is in a usual folder for decision records, or is named like one."""
    file = PurePosixPath(path)
    return bool(_FOLDER.search(path) or _FILE.match(file.name) or re.match(r"text/\d+-", path))


def citations_in(text: str, *, bare_numbers: bool = False) -> list[str]:
    """Return the labels that a text cites.

    Pass `bare_numbers` for a text that should name a record, such as what follows "Superseded by". If it cites nothing
    else, each number at its start gets the label `# NUMBER`, in which `#` stands for the series that was left out.
    """
    labels = [stem.lower() for stem in _BY_FILE.findall(text)] if any(each in text for each in _ENDINGS) else []
    labels += [
        f"{series.lower()} {int(number)}"
        for series, numbers in _NUMBERED.findall(text)
        for number in re.findall(r"\d+", numbers)
    ]
    if bare_numbers and not labels and (bare := _BARE_NUMBERS.match(text)):
        labels = [f"# {int(number)}" for number in re.findall(r"\d+", bare[0])]
    return list(dict.fromkeys(labels))


def place_of(path: str) -> PurePosixPath:
    """Return a record's path without its extension, or its folder if the record is that folder's README."""
    file = PurePosixPath(path)
    return file.parent if file.stem.lower() in ("readme", "index") else file.parent / file.stem


def numbered_title(path: str, title: str) -> str:
    """Put a record's number before its title, as in `ADR 0007 Retry twice`, unless the title has it already."""
    # The first label is the file's name. A second, such as `adr 7`, exists only if the name has a number.
    _, *number_labels = labels_of(path)
    series, _, number = "".join(number_labels).partition(" ")
    number_match = _LEADING_NUMBER.match(place_of(path).name)
    # If the path does not name the series, `labels_of` has only assumed it, so it is not shown.
    if not number_match or series not in path.lower() or number_labels[0] in citations_in(title):
        return title
    return f"{series.upper()} {number_match[2]} " + re.sub(rf"^0*{number}(?:[.:、：-]\s*|\s+)(?!\d)", "", title)


def labels_of(path: str) -> list[str]:
    """Return the labels by which the record at a path may be cited."""
    name = place_of(path).name
    if not (numbered := _LEADING_NUMBER.match(name)):
        return [name.lower()]
    folder = _FOLDER_SERIES.search(path)
    folder_series = (folder[1] or "rfc") if folder else "adr"  # A top-level `text/` folder has RFCs, as in Rust.
    series = numbered[1] or folder_series
    return [name.lower(), f"{series.lower()} {int(numbered[2])}"]
