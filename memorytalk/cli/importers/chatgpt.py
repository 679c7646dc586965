"""Read ChatGPT's data export. A conversation is a tree, since each edit and each regenerated answer starts a branch."""

import json
import re
from pathlib import Path
from typing import Any

from memorytalk.cli.importers.chats import ImportedChat, ImportedMessage
from memorytalk.cli.importers.exports import ReadResults, Record, read_export
from memorytalk.cli.importers.records import Unreadable, label, moment

_HIDDEN_CONTENT_TYPES = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
# ChatGPT wraps its citations and widgets in Unicode private-use characters, and these are removed. One kind of widget,
# an entity, appears in the app as a plain name, so it is replaced with that name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_WIDGET = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")


def read(path: Path) -> ReadResults:
    return read_export(path, "ChatGPT", {"mapping": _conversation})


def _conversation(record: Record, where: str) -> ReadResults:
    chat = ImportedChat(
        tool="chatgpt",
        id=str(record.get("conversation_id") or record["id"]),
        title=record.get("title"),
        started=record.get("create_time"),
        where=where,
    )
    return chat.memories(_shown_branch(record["mapping"], record.get("current_node")), _message)


def _shown_branch(nodes: Record, node_id: str | None) -> list[tuple[str, Any]]:
    """Return the ids and messages of the branch that the app shows, from first to last."""
    if node_id not in nodes:
        node_id = _latest_leaf(nodes)
    branch: dict[str, Any] = {}
    # Walk up from the last message to the root. Stop at a repeated node, in case the tree has a loop.
    while node_id is not None and node_id in nodes and node_id not in branch:
        branch[node_id] = nodes[node_id].get("message")
        node_id = nodes[node_id].get("parent")
    return [(name, message) for name, message in reversed(branch.items()) if message]


def _latest_leaf(nodes: Record) -> str | None:
    """Return the id of the last message on the branch that has the newest message."""
    times = {name: moment((node.get("message") or {}).get("create_time")) or "" for name, node in nodes.items()}
    leaf_id = max(reversed(times), key=times.__getitem__, default=None)
    # Later messages may have no time, so follow the children down. The steps are limited, in case the tree has a loop.
    for _ in nodes:
        if leaf_id is None or not (
            children := [child for child in nodes[leaf_id].get("children") or [] if child in nodes]
        ):
            break
        leaf_id = children[-1]
    return leaf_id


def _message(message: Record) -> ImportedMessage | None:
    if report := _research_report(message):
        return ImportedMessage("assistant", _text(report["content"]), message.get("create_time"))
    role, content = message["author"]["role"], message["content"]
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_for_a_tool = message.get("recipient") not in (None, "all")
    if role in ("system", "tool") or is_hidden or is_for_a_tool or content.get("content_type") in _HIDDEN_CONTENT_TYPES:
        return None
    if role not in ("user", "assistant"):
        raise Unreadable(f"Its author's role, {label(role, 40)!r}, is unknown.")
    if "parts" not in content and "text" not in content:
        raise Unreadable(f"Its content, of type {label(content.get('content_type'), 40)!r}, has no text.")
    return ImportedMessage(role, _text(content), message.get("create_time"))


def _research_report(message: Record) -> Any:
    """Return the report of a deep research message, which is stored in a widget's state, or else None."""
    state = ((message.get("metadata") or {}).get("chatgpt_sdk") or {}).get("widget_state")
    if isinstance(state, str) and "report_message" in state:
        return json.loads(state).get("report_message")
    return None


def _text(content: Record) -> str:
    parts = content.get("parts") or content.get("text") or []
    text = parts if isinstance(parts, str) else "\n\n".join(filter(None, map(_part, parts)))
    return _WIDGET.sub("", _ENTITY.sub(r"\1", text))


def _part(part: Any) -> str | None:
    """Return the text of a message's part. For speech that is its transcription, and for an image it is None."""
    text: str | None = part.get("text") if isinstance(part, dict) else part
    return text
