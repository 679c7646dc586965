"""Read Claude.ai's data export, which has conversations, Claude's memories, and projects with their files."""

from pathlib import Path

from memorytalk.base.values.imports import ForeignMemory, SkippedRecord
from memorytalk.cli.importers.chats import ImportedChat, ImportedMessage
from memorytalk.cli.importers.exports import ReadResults, Record, read_export
from memorytalk.cli.importers.records import MALFORMED, Unreadable, label, moment, reason, storable

_TOOL = "claude-ai"


def read(path: Path) -> ReadResults:
    memory_readers = dict.fromkeys(("conversations_memory", "project_memories", "memory_files"), _memories)
    project_readers = dict.fromkeys(("docs", "prompt_template"), _project)
    return read_export(path, "Claude.ai", {"chat_messages": _conversation, **memory_readers, **project_readers})


def _conversation(record: Record, where: str) -> ReadResults:
    chat = ImportedChat(
        tool=_TOOL, id=str(record["uuid"]), title=record.get("name"), started=record.get("created_at"), where=where
    )
    numbered = enumerate(record["chat_messages"] or [], 1)
    return chat.memories(((_message_id(message, number), message) for number, message in numbered), _message)


def _message_id(message: object, number: int) -> str:
    """Return a message's uuid, or its number in the conversation if it has none."""
    uuid = message.get("uuid") if isinstance(message, dict) else None
    return str(uuid or number)


def _message(message: Record) -> ImportedMessage:
    """Read a message from its content blocks if it has any, because its `text` mixes thinking with the answer.

    Attachments are included, because a long paste is stored as one.
    """
    if message["sender"] not in ("human", "assistant"):
        raise Unreadable(f"Its sender, {label(message['sender'], 40)!r}, is unknown.")
    blocks = message.get("content") or [{"type": "text", "text": message["text"]}]
    texts = [block.get("text") for block in blocks if block.get("type") in ("text", "voice_note")]
    texts += [attachment.get("extracted_content") for attachment in message.get("attachments") or []]
    text = "\n\n".join(filter(None, texts))
    return ImportedMessage("user" if message["sender"] == "human" else "assistant", text, message.get("created_at"))


def _memories(record: Record, where: str) -> ReadResults:
    yield from _text_as_memories(where, "memory", "Memory", record.get("conversations_memory"))
    for project, text in (record.get("project_memories") or {}).items():
        yield from _text_as_memories(where, "memory", f"Memory of project {project}", text)
    for file in record.get("memory_files") or []:
        yield from _text_as_memories(where, "memory", file.get("path"), file.get("content"), file.get("updated_at"))


def _project(record: Record, where: str) -> ReadResults:
    if record.get("is_starter_project"):  # This is the sample project that every account is given.
        return
    name = record.get("name")
    time = record.get("updated_at") or record.get("created_at")
    yield from _text_as_memories(where, "project", f"{name}: description", record.get("description"), time)
    yield from _text_as_memories(where, "project", f"{name}: instructions", record.get("prompt_template"), time)
    for file in record.get("docs") or []:
        title = f"{name}: {file.get('filename')}"
        yield from _text_as_memories(where, "project", title, file.get("content"), file.get("created_at") or time)


def _text_as_memories(where: str, kind: str, title: object, text: str | None, time: object = None) -> ReadResults:
    """Yield a text as one memory, or as several if it is long.

    The fingerprint, by which a later import recognises the memory, is made from the content. It cannot be made from the
    title, because the title stays the same when the text is rewritten.

    A text from a Claude.ai project is tagged `chat`, because it was written for that project's chats and is not an
    instruction to a coding agent.
    """
    record = f"{where}, {label(title)}"
    try:
        memory = ForeignMemory(
            record=record,
            fingerprint=f"{kind}/{text}",
            content=text or "",
            type="semantic",
            tool=_TOOL,
            created_at=moment(time),
            tags=[_TOOL, kind, "chat"] if kind == "project" else [_TOOL, kind],
            metadata={"title": label(title)},
        )
        yield from storable(memory)
    except MALFORMED as error:
        yield SkippedRecord(record, reason(error))
