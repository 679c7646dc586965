"""Routes by which a laptop sends the server its conversations, and what it reads from its clones.

A laptop is a user's own machine, whose files the server cannot read. An anchored file is one that a card, which is a
statement that the team has agreed on, depends on.
"""

from dataclasses import replace
from typing import Annotated, get_args

from fastapi import Path
from pydantic import Field, TypeAdapter, ValidationError

from memorytalk.agents.reading.events import Event
from memorytalk.agents.reading.transcripts import TranscriptPosition
from memorytalk.app.projects.laptops import Laptops
from memorytalk.base.values.laptops import LeftOut, ReadPosition, SentEvent, SentPlace
from memorytalk.base.values.sources import Step
from memorytalk.base.values.users import NewKey
from memorytalk.base.working_copy import ReportedCopy
from memorytalk.errors import Invalid
from memorytalk.server.http.common import By, Input, Reply, checked_remote_repository, ok, router
from memorytalk.server.parts import Part
from memorytalk.users.accounts import Accounts

routes = router("/api", "laptops")

_EVENTS: dict[str, TypeAdapter[Event]] = {kind.__name__: TypeAdapter(kind) for kind in get_args(Event)}
ConversationId = Annotated[str, Path(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}$")]


class Transcribed(Input):
    file: str = Field("", pattern=r"^[A-Za-z0-9_.-]{0,200}$", description="A subagent's name; empty for the main one")
    start: TranscriptPosition | None = None
    end: TranscriptPosition | None = None
    events: list[SentEvent] = Field(default_factory=list, max_length=5000)
    places: list[SentPlace] = Field(default_factory=list, max_length=5000)


class MachineName(Input):
    machine: str


class LearnedStep(Input):
    step: Step


class CopyReport(Input):
    report: ReportedCopy


@routes.post("/capture/conversations/{agent}/{conversation}")
def capture(
    agent: str, conversation: ConversationId, body: Transcribed, laptops: Part[Laptops], by: By
) -> Reply[TranscriptPosition]:
    """Store the next events of a conversation on a laptop.

    The events are stored only if `start` is the position that the server has reached in the transcript. The reply is
    the position that it has reached now.
    """
    default_place = SentPlace(work=by.work, repository=by.repository)
    places = [
        replace(each, repository=each.repository and checked_remote_repository(each.repository)) for each in body.places
    ]
    try:
        events = [
            (
                default_place if each.place is None else places[each.place],
                _EVENTS[each.kind].validate_python(each.fields),
            )
            for each in body.events
        ]
    except (LookupError, ValidationError) as error:
        raise Invalid("An event is not one that this server knows.", hint="Use the server's version.") from error
    start = body.start or TranscriptPosition(path="")
    return ok(laptops.capture(agent, conversation, body.file, start, body.end, events, by=by))


@routes.post("/auth/hook-keys", status_code=201)
def create_hook_key(body: MachineName, accounts: Part[Accounts], by: By) -> Reply[NewKey]:
    """Create a key for a laptop's hooks.

    The key can only call the hooks and send conversations for its user.
    """
    return ok(accounts.keys.create_for_hooks(body.machine, by=by))


@routes.get("/capture/left-out")
def read_left_out(laptops: Part[Laptops], by: By) -> Reply[LeftOut]:
    """Return the paths that are excluded from indexing in the caller's project."""
    return ok(laptops.left_out(by=by))


@routes.get("/capture/anchors")
def list_anchored_files(laptops: Part[Laptops], by: By) -> Reply[list[str]]:
    """List the files in the caller's repository that cards are anchored to."""
    return ok(laptops.anchored_files(by=by))


@routes.post("/capture/anchors")
def report_copy(body: CopyReport, laptops: Part[Laptops], by: By) -> Reply[None]:
    """Report the state of the anchored files in the caller's clone."""
    laptops.report_copy(body.report, by=by)
    return ok(None)


@routes.post("/conversations/{conversation}/share")
def share(conversation: ConversationId, laptops: Part[Laptops], by: By) -> Reply[None]:
    """Share one of the caller's conversations with the team.

    What has been said so far can then be recalled for others. Later rounds remain private.
    """
    laptops.share(conversation, by=by)
    return ok(None)


@routes.get("/sources/reading")
def read_reading(laptops: Part[Laptops], by: By) -> Reply[ReadPosition]:
    """Return how much of the caller's repository the server has learned.

    A laptop calls this first, and then sends the rest to `/api/sources/steps`.
    """
    return ok(laptops.reading(by=by))


@routes.post("/sources/steps")
def take_step(body: LearnedStep, laptops: Part[Laptops], by: By) -> Reply[None]:
    """Send the next batch of documents or commits from the caller's clone."""
    laptops.learn(body.step, by=by)
    return ok(None)
