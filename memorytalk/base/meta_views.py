"""Render cards, issues and other objects as Markdown, for a person or a model to read.

A meta, or object, is one entry of the team's knowledge. A card is an agreed statement, and an issue is a question under
discussion, whose proposed answers are its positions.
"""

import textwrap

from memorytalk.base.text import one_line, plain
from memorytalk.base.values.metas import Argument, Meta, Position


def render_meta(meta: Meta) -> str:
    parts = _issue(meta, meta.positions) if meta.positions is not None else _object(meta)
    # The warning goes just below the title.
    parts.insert(1, f"Not recalled until it is mended. {meta.unfit}" if meta.unfit else "")
    return "\n\n".join(filter(None, parts))


def _subtitle(meta: Meta, state: str | None) -> str:
    return " · ".join(filter(None, [f"{meta.layer} `{meta.path}`", state, f"rev {meta.rev[:10]}"]))


def _fields(meta: Meta, *left_out: str) -> str:
    return "\n".join(f"- {name}: {plain(value)}" for name, value in meta.fields.items() if name not in left_out)


def _object(meta: Meta) -> list[str]:
    other_file_sections = [
        f"## {name}\n\n{text.strip()}" for name, text in meta.files.items() if name != meta.main_file
    ]
    return [
        f"# {meta.title}",
        _subtitle(meta, meta.standing),
        *meta.warnings,
        _fields(meta, "anchored"),
        meta.body,
        *other_file_sections,
    ]


def _issue(meta: Meta, positions: list[Position]) -> list[str]:
    decision = meta.fields.get("decision", {})
    parts = [
        f"# {one_line(meta.fields.get('question', meta.title))}",
        _subtitle(meta, "decided" if decision else "open"),
        _fields(meta, "question", "decision"),
        meta.body,
    ]
    for position in positions:
        parts += _position(position, chosen=position.id == decision.get("position"))
    if not positions:
        parts.append("No positions yet. Add one with `memory.talk meta act issue position`.")
    if decision:
        claim = next((one_line(p.claim) for p in positions if p.id == decision["position"]), "")
        details = "\n".join(f"- {name}: {plain(value)}" for name, value in decision.items() if name != "position")
        parts += ["## Decision", f"{decision['position']}: {claim}", details]
    return parts


def _position(position: Position, *, chosen: bool) -> list[str]:
    notes = [] if position.rank is None else [f"rank {position.rank}"]
    if chosen:
        notes.append("chosen")
    heading = f"## {position.id}: {one_line(position.claim)}" + (f" ({', '.join(notes)})" if notes else "")
    items = [*map(_argument, position.arguments), *(f"- {link['type']}: {link['target']}" for link in position.links)]
    return [heading, position.verdict and f"Verdict: {position.verdict}", position.reasoning, "\n".join(items)]


def _argument(argument: Argument) -> str:
    text = textwrap.indent(argument.text, "  ").lstrip()
    evidence = "".join(f"\n  - evidence: {source}" for source in argument.evidence)
    author = f" ({argument.by})" if argument.by else ""
    return f"- {argument.stance}{author}: {text}{evidence}"
