from dataclasses import replace
from typing import Annotated, get_args

from fastapi import Path
from pydantic import Field, TypeAdapter, ValidationError

from memorytalk.agents.reading.events import Event
from memorytalk.agents.reading.transcripts import TranscriptPosition
from memorytalk.base.values.laptops import LeftOut, ReadPosition, SentEvent, SentPlace
from memorytalk.base.values.sources import Step
from memorytalk.base.values.users import NewKey
from memorytalk.base.working_copy import ReportedCopy
from memorytalk.errors import Invalid
from memorytalk.server.http.common import Bench, By, Input, Reply, from_afar, ok, router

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
    agent: str, conversation: ConversationId, body: Transcribed, bench: Bench, by: By
) -> Reply[TranscriptPosition]:
    """Events are stored if `start` is where the server has got to. It answers with where that is now."""
    own = SentPlace(work=by.work, repository=by.repository)
    places = [replace(each, repository=each.repository and from_afar(each.repository)) for each in body.places]
    try:
        events = [
            (own if each.place is None else places[each.place], _EVENTS[each.kind].validate_python(each.fields))
            for each in body.events
        ]
    except (LookupError, ValidationError) as error:
        raise Invalid("An event is not one that this server knows.", hint="Use the server's version.") from error
    start = body.start or TranscriptPosition("")
    return ok(bench.laptops.capture(agent, conversation, body.file, start, body.end, events, by=by))


@routes.post("/auth/hook-keys", status_code=201)
def create_hook_key(body: MachineName, bench: Bench, by: By) -> Reply[NewKey]:
    """It can call the hooks and capture for its user, and nothing else."""
    return ok(bench.accounts.keys.create_for_hooks(body.machine, by=by))


@routes.get("/capture/left-out")
def read_left_out(bench: Bench, by: By) -> Reply[LeftOut]:
    """What the project of the caller's repository keeps out of its sources."""
    return ok(bench.laptops.left_out(by=by))


@routes.get("/capture/anchors")
def list_anchored_files(bench: Bench, by: By) -> Reply[list[str]]:
    """Of the caller's repository."""
    return ok(bench.laptops.anchored_files(by=by))


@routes.post("/capture/anchors")
def report_copy(body: CopyReport, bench: Bench, by: By) -> Reply[None]:
    bench.laptops.report_copy(body.report, by=by)
    return ok(None)


@routes.post("/conversations/{conversation}/share")
def share(conversation: ConversationId, bench: Bench, by: By) -> Reply[None]:
    """Let one of the caller's own be recalled for the team, as far as it has got."""
    bench.laptops.share(conversation, by=by)
    return ok(None)


@routes.get("/sources/reading")
def read_reading(bench: Bench, by: By) -> Reply[ReadPosition]:
    return ok(bench.laptops.reading(by=by))


@routes.post("/sources/steps")
def take_step(body: LearnedStep, bench: Bench, by: By) -> Reply[None]:
    bench.laptops.learn(body.step, by=by)
    return ok(None)
