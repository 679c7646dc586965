"""Define what all routers share: the reply envelope, strict JSON parsing, and how the caller is identified."""

import codecs
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Any, Generic, NotRequired, TypeVar
from urllib.parse import unquote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic_core import from_json
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import HTTPConnection
from typing_extensions import TypedDict

from memorytalk.agents import known_agents
from memorytalk.app.agent_control.registry import Registry
from memorytalk.app.callers import Callers
from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase, Wording
from memorytalk.base.repositories import Identity, is_local_path, names_a_machine
from memorytalk.base.text import printable
from memorytalk.errors import Fault, Invalid
from memorytalk.server.http.refusals import PlacedPhrase, is_omp, placed_phrases
from memorytalk.server.http.routes import LazyRoute
from memorytalk.server.parts import parts_of
from memorytalk.users.accounts import Accounts

T = TypeVar("T")

# This matches once for each string, array, object, number or literal, so that they can be counted without parsing.
_JSON_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{]|[\w.+-]++')
_IDENTITY = TypeAdapter(Identity)
_AGENT_PREFIXES = ("/mcp", "/v1/")  # A request to one of these paths always counts as an agent's, and not a person's.
_REPOSITORY_FIELD_CHARACTERS = 1000
# These routes have no limit on the number of JSON values. Another tool's record may contain thousands of numbers,
# and an agent's memory folder thousands of notes.
_BULK_ROUTES = ("/api/imports/memories", "/api/imports/memory-folder", "/api/memories/import")
# A phrase is a text of the server's that the web page can translate. Finding a reply's phrases takes time, so it is
# done only for a request that has the header X-Memory-Talk-Phrases.
_wants_phrases = ContextVar("wants_phrases", default=False)


class Reply(TypedDict, Generic[T]):
    data: T
    message: str
    phrases: NotRequired[list[PlacedPhrase]]


class Refusal(TypedDict):
    data: None
    error: str
    message: str
    hint: str
    phrase: Wording
    faults: NotRequired[list[Fault]]
    phrases: NotRequired[list[PlacedPhrase]]


class OmpRefusal(TypedDict):
    error: str
    message: str
    details: NotRequired[dict[str, Any]]


def ok(data: T) -> Reply[T]:
    """Wrap a route's result in the API's reply envelope."""
    reply: Reply[T] = {"data": data, "message": "ok"}
    if _wants_phrases.get():
        reply["phrases"] = placed_phrases(reply)
    return reply


class Input(BaseModel):
    """The base of every request body. An unknown field is refused, so that a misspelling is not silently ignored."""

    model_config = ConfigDict(extra="forbid")


class _AnyPath(PathConvertor):
    regex = r"[\s\S]*"  # This matches a newline too, so that the use case can explain why the path is invalid.


register_url_convertor("anypath", _AnyPath())


class _StrictJson(Request):
    async def json(self) -> Any:
        """Parse the body. Unlike the standard parser, refuse NaN, lone surrogates and deep nesting."""
        body = (await self.body()).removeprefix(codecs.BOM_UTF8)
        if not self.scope["path"].startswith(_BULK_ROUTES) and _has_too_many_values(body):
            raise HTTPException(413, f"The body holds more than {limits.JSON_VALUES:,} names and values.")
        try:
            return from_json(
                _without_half_surrogates(body) if is_omp(self.scope["path"]) else body, allow_inf_nan=False
            )
        except ValueError as error:
            raise HTTPException(422, f"The body is not valid JSON: {error}.") from error


def _has_too_many_values(body: bytes) -> bool:
    return len(body) > limits.JSON_VALUES and any(islice(_JSON_VALUE.finditer(body), limits.JSON_VALUES, None))


def _without_half_surrogates(body: bytes) -> bytes:
    """Drop half a surrogate pair from the end of each string. JavaScript clients leave one when they truncate text."""
    return re.sub(rb'(\\\\)|\\u[dD][89abAB][0-9a-fA-F]{2}(?=")', rb"\1", body)


class _Route(APIRoute):
    """This route parses JSON strictly, and uses the first paragraph of its docstring as its summary at /docs."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        self.summary, _, self.description = self.description.partition("\n\n")

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            _wants_phrases.set("x-memory-talk-phrases" in request.headers)
            return await handle(_StrictJson(request.scope, request.receive))

        return handle_strictly


def router(prefix: str, tag: str) -> APIRouter:
    """Return a router whose routes are prepared on first use, parse JSON strictly, and document their errors."""
    shape = OmpRefusal if is_omp(prefix) else Refusal
    refusal: dict[str, Any] = {
        "model": shape,
        "description": "The request was refused. The body gives the cause and the next step",
    }
    lazy: Any = partial(LazyRoute, _Route)
    return APIRouter(prefix=prefix, tags=[tag], route_class=lazy, responses={"4XX": refusal, "502": refusal})


async def caller(connection: HTTPConnection) -> Actor:
    """Return who sent a request, from which directory and work, and through which agent.

    A request without a token comes from the account that owns the server's data folder, because the `Gate` middleware
    has refused all others. A work is the task, if any, that the caller is acting in.
    """
    headers = connection.headers
    parts = parts_of(connection)
    actor: Actor = connection.state.bearer or parts[Accounts].owner(unquote(headers.get("x-memory-talk-user", "")))
    path = connection.scope["path"]
    agent = headers.get("x-memory-talk-agent")
    pid = connection.scope["state"].get("pid")
    if pid and agent is None and not path.startswith("/api/hooks/"):
        agent = parts[Registry].processes.agent_above(pid)
    repository = _repository(headers.get("x-memory-talk-repository"))
    directory = printable(unquote(headers.get("x-memory-talk-directory", "")))
    is_on_a_laptop = actor.proof == "hook" or repository is not None
    actor = replace(
        actor,
        pid=pid,
        through_agent=agent is not None or path.startswith(_AGENT_PREFIXES),
        through_omp=is_omp(path),
        directory=directory if is_local_path(directory) and not is_on_a_laptop else None,
        repository=repository,
        program=agent if agent in known_agents() else actor.program,
    )
    if not may(actor, Permission.READ_WORKS):
        return actor
    named_work = unquote(headers.get("x-memory-talk-work", ""))
    if actor.worklet or named_work:  # Only these cases query the database, which must not block the event loop.
        return await run_in_threadpool(parts[Callers].identify, actor, named_work)
    return parts[Callers].identify(actor, named_work)


def _repository(header: str | None) -> Identity | None:
    try:
        return None if header is None else checked_remote_repository(_IDENTITY.validate_json(unquote(header)))
    except ValueError as error:
        raise _unreadable_repository() from error


def checked_remote_repository(repository: Identity) -> Identity:
    """Validate a repository that another machine describes, and return it.

    Its paths must include that machine's name, so that they cannot be mistaken for paths on the server.
    """
    texts = [repository.directory, repository.clone, *repository.remotes, *repository.roots]
    is_plain = all(text and printable(text) == text and len(text) < _REPOSITORY_FIELD_CHARACTERS for text in texts)
    has_machine_name = names_a_machine(repository.directory) and names_a_machine(repository.clone)
    is_elsewhere = has_machine_name and not any(map(is_local_path, texts))
    if repository.git and is_plain and is_elsewhere:
        return repository
    raise _unreadable_repository()


def _unreadable_repository() -> Invalid:
    return Invalid(
        Phrase("request.bad_repository_header", "X-Memory-Talk-Repository cannot be read."),
        hint="Use the same version of memory.talk as the server.",
    )


# These are types for routes' parameters. `By` is the caller, `Limit` a page's size, and `Number` an offset or an id.
By = Annotated[Actor, Depends(caller)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE)]
Number = Annotated[int | None, Query(ge=0, le=2**31 - 1)]
