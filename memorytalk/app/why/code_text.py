"""Render the story of some code as Markdown. Text from a commit or a file is quoted."""

from collections.abc import Iterator

from memorytalk.app.why.origin_text import render_origin
from memorytalk.base.quotes import inline, quoted
from memorytalk.base.values.blame import Authorship
from memorytalk.base.values.code_stories import CitedRecord, CodePart, CodeStory, FileNote
from memorytalk.base.values.history import CommitNote, short_reason

_MOST_RANGES, _MOST_FILES = 8, 12
# If more commits than this wrote the lines, each commit's message is shortened.
_MOST_IN_FULL = 2


def render_code_story(story: CodeStory) -> str:
    blocks = [f"# Why `{inline(_subject(story))}`"]
    for part in story.parts:
        blocks += _part(part, story)
    if not story.parts:
        blocks.append("The file is empty.")
    if story.more:
        blocks.append(f"{story.more:,} more commits wrote the other lines. Ask about FILE:LINE for those.")
    if story.files:
        and_more = ", and more" if len(story.files) > _MOST_FILES else ""
        blocks.append(f"It changed {', '.join(f'`{inline(file)}`' for file in story.files[:_MOST_FILES])}{and_more}.")
    if story.notes:
        blocks += [f"## About {'this file' if story.file else 'its files'}", "\n".join(map(_note, story.notes))]
    return "\n\n".join(filter(None, blocks))


def _subject(story: CodeStory) -> str:
    if story.file is None:
        return next((part.written.commit.id[:12] for part in story.parts if part.written.commit), "")
    return story.file + (f":{_span(story.first, story.last or story.first)}" if story.first else "")


def _part(part: CodePart, story: CodeStory) -> Iterator[str]:
    authorship = part.written
    is_whole_file = bool(story.file and not story.first)
    if len(story.parts) > 1:
        yield f"## {_lines(authorship)}"
    if not is_whole_file:
        # The block is indented and not fenced, because a line of code could close a fence.
        yield "\n".join(f"    {line.number}  {_code(line.text)}".rstrip() for line in authorship.lines)
    yield _authorship_sentence(authorship, story.file)
    if commit := authorship.commit:
        is_brief = is_whole_file or len(story.parts) > _MOST_IN_FULL or authorship.state != "committed"
        reason = short_reason(commit) if is_brief else commit.reason
        yield quoted(f"{commit.subject}\n\n{reason}".strip())
    yield "\n".join(
        [
            *(f"- Cites {_record(record)}" for record in part.records),
            *(
                f"- Later moved or reformatted by {_commit_label(each)}: {inline(each.subject)}"
                for each in authorship.passed
            ),
        ]
    )
    yield from map(render_origin, part.origins)


def _authorship_sentence(authorship: Authorship, file: str | None) -> str:
    commit = _commit_label(authorship.commit) if authorship.commit else ""
    match authorship.state:
        case "uncommitted":
            return "Not committed yet."
        case "shallow":
            return f"Unknown: this shallow clone starts at {commit}, and the lines may be older."
        case "partial":
            last = f" The last commit that could have written them is {commit}." if commit else ""
            return f"Unknown: this clone lacks the file's older versions, and nothing is fetched.{last}"
        case "committed":
            moved = f", in `{inline(authorship.written_in)}`" if authorship.written_in not in (None, file) else ""
            return f"{'Written by' if file else 'Commit'} {commit}{moved}:"


def _commit_label(commit: CommitNote) -> str:
    return inline(f"`{commit.id[:12]}` ({', '.join(filter(None, [commit.author, commit.date[:10]]))})")


def _lines(authorship: Authorship) -> str:
    spans = ", ".join(_span(first, last) for first, last in authorship.ranges[:_MOST_RANGES])
    ellipsis = ", …" if len(authorship.ranges) > _MOST_RANGES else ""
    return f"{'Line' if spans.isdecimal() else 'Lines'} {spans}{ellipsis}"


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _code(text: str) -> str:
    return " ".join(text.splitlines())


def _record(record: CitedRecord) -> str:
    about = f" ({record.standing}): {inline(record.title or '')}" if record.source else ""
    return f"`{inline(record.path)}`{about}"


def _note(note: FileNote) -> str:
    name = f"Card `{inline(note.id)}` ({note.standing})" if note.kind == "card" else f"Instruction from {note.by}"
    words = f"\n  - in their words: “{inline(note.quote)}”" if note.quote and note.quote != note.text else ""
    return f"- {name}: {inline(note.text)}{words}"
