"""Which files a card is about, and whether it has a rule for them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from memorytalk.base.values.rules import Rule
from memorytalk.knowledge.metas.layer import Document


def is_placed(files: Mapping[str, str]) -> bool:
    """Never wrongly false, and much quicker than parsing."""
    text = files.get("readme.md", "").lower()
    return any(field in text for field in ("paths", "anchors", "forbid"))


def globs_of(fields: Mapping[str, Any]) -> list[str]:
    anchors = ("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", anchor) for anchor in fields.get("anchors", ()))
    return [*(fields.get("paths") or ["*"] * bool(fields.get("forbid"))), *anchors]


def fixed_start(glob: str) -> str:
    """What every path that it matches begins with."""
    return re.split(r"[*?\[\\!]", glob.removeprefix("/"))[0].rpartition("/")[0] if "/" in glob.rstrip("/") else ""


def rule_of(path: str, card: Document, read_issue: Callable[[str], Document]) -> Rule | None:
    """An agent's dispute suspends no rule, or it could dispute its way past one."""
    fields = card.fields
    if not fields.get("forbid") or "unreviewed" in fields or "superseded_by" in fields:
        return None
    issue = read_issue(fields["issue"]).fields if "issue" in fields else {}
    if path in issue.get("disputes", ()) and not issue.get("challenge", {}).get("agents_only"):
        return None
    return Rule(card=path, text=card.body.strip(), paths=fields.get("paths", []), forbid=fields["forbid"])
