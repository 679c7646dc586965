"""The everyday operations, and how each interface asks for them. To time another, add it here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.everyday.homes import GOAL, LARGE, MODEL, NARROW, NATURAL, SMALL, Recipe, Sample
from benchmarks.everyday.interfaces import SESSION_START, Request, prompt_event


@dataclass(frozen=True)
class Operation:
    name: str
    homes: Sequence[Recipe]
    http: Callable[[Sample], Request] | None = None
    cli: Callable[[Sample], Sequence[str]] | None = None
    mcp: Callable[[Sample], tuple[str, Mapping[str, object]]] | None = None
    # The events of one session. Only the last is timed.
    hook: Callable[[Sample], Sequence[Mapping[str, object]]] | None = None
    # The answer must hold this, so that a wrong one cannot count as fast.
    expected: Callable[[Sample], str] = lambda _: ""
    # How many times as fast as memorytalk 5.2 it should be over HTTP, if that has the same route.
    lead_over_peer: float | None = None
    is_in_peer_cli: bool = False
    is_timed_on_a_laptop: bool = False
    writes_a_card: bool = False


def _edit_event(name: str, sample: Sample) -> dict[str, object]:
    edit = sample.edit
    assert edit
    change = {"file_path": str(sample.directory / edit.file), "old_string": edit.old, "new_string": edit.new}
    return {"hook_event_name": name, "tool_name": "Edit", "tool_input": change}


_COMMAND_EVENT = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make test"}}
_CARDS, _PROJECTS = (SMALL, NATURAL), (SMALL, LARGE)

# Those that write come last, so that the peer has the same cards and works as we do until then.
OPERATIONS = (
    Operation(
        "read a card",
        _CARDS,
        http=lambda s: Request(f"/metas/card/{s.card}"),
        cli=lambda s: ["meta", "read", "card", s.card],
        mcp=lambda s: ("read", {"id": s.card}),
        expected=lambda s: s.phrase,
        lead_over_peer=4,
        is_in_peer_cli=True,
    ),
    Operation(
        "search",
        (SMALL, NATURAL, NARROW, LARGE, MODEL),
        http=lambda s: Request("/search", {"q": s.phrase}),
        cli=lambda s: ["search", s.phrase],
        mcp=lambda s: ("search", {"query": s.phrase}),
        lead_over_peer=150,
        is_in_peer_cli=True,
    ),
    Operation(
        "tree, the top",
        _CARDS,
        http=lambda _: Request("/metas/tree"),
        cli=lambda _: ["meta", "tree"],
        expected=lambda _: "area 0",
        lead_over_peer=40,
    ),
    Operation(
        "tree, one folder",
        _CARDS,
        http=lambda s: Request("/metas/tree", {"path": s.folder}),
        cli=lambda s: ["meta", "tree", s.folder],
        expected=lambda s: s.card.rpartition("/")[2],
        lead_over_peer=4,
    ),
    Operation(
        "history of a card",
        _CARDS,
        http=lambda s: Request(f"/metas/history/card/{s.card}"),
        cli=lambda s: ["meta", "log", "card", s.card],
        expected=lambda s: f"write {s.card}",
        lead_over_peer=80,
    ),
    Operation(
        "list works",
        _CARDS,
        http=lambda _: Request("/works"),
        cli=lambda _: ["work", "list"],
        expected=lambda _: GOAL,
        lead_over_peer=2,
        is_in_peer_cli=True,
    ),
    Operation(
        "inbox",
        _PROJECTS,
        http=lambda s: Request(f"/works/{s.work}/inbox"),
        cli=lambda s: ["work", "inbox", s.work],
        mcp=lambda _: ("inbox", {}),
    ),
    Operation(
        "recall",
        (*_PROJECTS, MODEL),
        http=lambda s: Request("/recall", {"q": s.prompt, "directory": s.directory}),
        cli=lambda s: ["recall", s.prompt],
        mcp=lambda s: ("recall", {"query": s.prompt}),
    ),
    Operation(
        "why, of a card",
        _PROJECTS,
        http=lambda s: Request("/why", {"path": s.card}),
        cli=lambda s: ["why", s.card],
        mcp=lambda s: ("why", {"target": s.card}),
        expected=lambda s: s.card,
    ),
    Operation(
        "why, of a line",
        _PROJECTS,
        http=lambda s: Request("/why/code", {"target": s.line, "project": s.project}),
        cli=lambda s: ["why", s.line],
        mcp=lambda s: ("why", {"target": s.line}),
    ),
    Operation("start brief", _PROJECTS, hook=lambda _: [SESSION_START], expected=lambda _: "additionalContext"),
    Operation(
        "prompt",
        (*_PROJECTS, MODEL),
        hook=lambda s: [SESSION_START, prompt_event(s.prompt)],
        is_timed_on_a_laptop=True,
    ),
    Operation("after a command", _PROJECTS, hook=lambda _: [SESSION_START, _COMMAND_EVENT], is_timed_on_a_laptop=True),
    Operation("before an edit", _PROJECTS, hook=lambda s: [SESSION_START, _edit_event("PreToolUse", s)]),
    Operation(
        "after an edit",
        _PROJECTS,
        hook=lambda s: [SESSION_START, _edit_event("PreToolUse", s), _edit_event("PostToolUse", s)],
    ),
    Operation(
        "create a work",
        _CARDS,
        http=lambda s: Request("/works", body={"goal": s.phrase}),
        cli=lambda s: ["work", "create", "--goal", s.phrase],
        lead_over_peer=2,
    ),
    Operation(
        "write a card",
        (SMALL, NATURAL, NARROW),
        http=lambda s: Request(f"/metas/card/{s.new_card}", body={"files": {"readme.md": f"{s.new_text}\n"}}),
        cli=lambda s: ["meta", "write", "card", s.new_card, "--body", s.new_text],
        mcp=lambda s: ("write_card", {"path": s.new_card, "body": s.new_text}),
        expected=lambda s: s.new_card,
        lead_over_peer=40,
        writes_a_card=True,
    ),
)
