"""Work out from a card's `paths`, `anchors` and `forbid` fields which files it applies to, and which rule it sets.

`paths` has file globs, `anchors` names the files that the card depends on, and `forbid` has the patterns of a rule,
which new code must not match.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from memorytalk.base.values.rules import Rule
from memorytalk.knowledge.metas.layer import Document


def may_apply_to_files(files: Mapping[str, str]) -> bool:
    """Return whether a card may apply to files. This avoids parsing, so it can give false positives but no misses."""
    text = files.get("readme.md", "").lower()
    return any(field in text for field in ("paths", "anchors", "forbid"))


def globs_of(fields: Mapping[str, Any]) -> list[str]:
    """Return the globs of a card's files: its paths and its anchors. A rule without paths applies to every file."""
    # An anchor is a literal path from the top of the repository, so escape its wildcards.
    anchors = ("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", anchor) for anchor in fields.get("anchors", ()))
    paths = fields.get("paths") or []
    if not paths and fields.get("forbid"):
        paths = ["*"]
    return [*paths, *anchors]


def fixed_start(glob: str) -> str:
    """Return the folder that contains every path that the glob matches, or "" if it can match anywhere."""
    if "/" not in glob.rstrip("/"):
        return ""
    before_wildcard = re.split(r"[*?\[\\!]", glob.removeprefix("/"))[0]
    return before_wildcard.rpartition("/")[0]


def rule_of(path: str, card: Document, read_issue: Callable[[str], Document]) -> Rule | None:
    """Return the card's rule, unless the card is unreviewed, superseded or disputed by a person.

    An agent's dispute does not suspend a rule, because the agent could then get past any rule by disputing it.
    """
    fields = card.fields
    if not fields.get("forbid") or "unreviewed" in fields or "superseded_by" in fields:
        return None
    issue = read_issue(fields["issue"]).fields if "issue" in fields else {}
    if path in issue.get("disputes", ()) and not issue.get("challenge", {}).get("agents_only"):
        return None
    return Rule(card=path, text=card.body.strip(), paths=fields.get("paths", []), forbid=fields["forbid"])
