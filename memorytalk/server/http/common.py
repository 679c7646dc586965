"""What every router uses: the envelope, the workbench and the caller."""

import re
from collections.abc import Callable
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
from memorytalk.app.wiring import Workbench
from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.phrases import Phrase, Wording
from memorytalk.base.repositories import Identity, is_local_path, names_a_machine
from memorytalk.base.text import printable
from memorytalk.errors import Fault, Invalid
from memorytalk.server.http.refusals import is_omp
from memorytalk.server.http.routes import LazyRoute

T = TypeVar("T")

_JSON_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{]|[\w.+-]++')
_IDENTITY = TypeAdapter(Identity)
_SHELLS = ("bash", "zsh", "fish", "sh")
_FOR_PROGRAMS = ("/mcp", "/v1/")
# Other tools' records may each carry thousands of numbers, and an agent's folder may hold thousands of notes.
_BULK_ROUTES = ("/api/imports/memories", "/api/imports/memory-folder", "/api/memories/import")


class Reply(TypedDict, Generic[T]):
    data: T
    message: str


class Refusal(TypedDict):
    data: None
    error: str
    message: str
    hint: str
    phrase: Wording
    faults: NotRequired[list[Fault]]


class OmpRefusal(TypedDict):
    error: str
    message: str
    details: NotRequired[dict[str, Any]]


def ok(data: T) -> Reply[T]:
    return {"data": data, "message": "ok"}


class Input(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")


class _AnyPath(PathConvertor):
    regex = r"[\s\S]*"  # With a line end too, so that the core can say what is wrong with it.


register_url_convertor("anypath", _AnyPath())


class _StrictJson(Request):
    async def json(self) -> Any:
        """Unlike the standard parser, this refuses NaN, lone surrogates and deep nesting."""
        body = (await self.body()).removeprefix(b"\xef\xbb\xbf")
        if not self.scope["path"].startswith(_BULK_ROUTES) and _has_too_many_values(body):
            raise HTTPException(413, f"The body holds more than {limits.JSON_VALUES:,} names and values.")
        try:
            return from_json(_without_cut_emoji(body) if is_omp(self.scope["path"]) else body, allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"The body is not valid JSON: {error}.") from error


def _has_too_many_values(body: bytes) -> bool:
    return len(body) > limits.JSON_VALUES and any(islice(_JSON_VALUE.finditer(body), limits.JSON_VALUES, None))


def _without_cut_emoji(body: bytes) -> bytes:
    """JavaScript shortens text by UTF-16 units, so a string of theirs can end in half a character."""
    return re.sub(rb'(\\\\)|\\u[dD][89abAB][0-9a-fA-F]{2}(?=")', rb"\1", body)


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictJson(request.scope, request.receive))

        return handle_strictly


def router(prefix: str, tag: str) -> APIRouter:
    shape = OmpRefusal if is_omp(prefix) else Refusal
    refusal: dict[str, Any] = {"model": shape, "description": "Refused, with the cause and the next step"}
    lazy: Any = partial(LazyRoute, _Route)
    return APIRouter(prefix=prefix, tags=[tag], route_class=lazy, responses={"4XX": refusal, "502": refusal})


async def _bench(connection: HTTPConnection) -> Workbench:
    bench: Workbench = connection.app.state.bench
    return bench


Bench = Annotated[Workbench, Depends(_bench)]


async def caller(connection: HTTPConnection, bench: Bench) -> Actor:
    """The gate has let the request in, so without a token it is the home's owner's."""
    headers = connection.headers
    actor: Actor = connection.state.bearer or bench.accounts.owner(unquote(headers.get("x-memory-talk-user", "")))
    path, marker = connection.scope["path"], headers.get("x-memory-talk-agent")
    pid = connection.scope["state"].get("pid")
    if pid and marker is None and not path.startswith("/api/hooks/"):
        marker = bench.registry.processes.agent_above(pid)
    repository = _repository(headers.get("x-memory-talk-repository"))
    directory = printable(unquote(headers.get("x-memory-talk-directory", "")))
    is_on_a_laptop = actor.proof == "hook" or repository is not None
    actor = replace(
        actor,
        pid=pid,
        through_agent=marker is not None or path.startswith(_FOR_PROGRAMS),
        through_omp=is_omp(path),
        directory=directory if is_local_path(directory) and not is_on_a_laptop else None,
        repository=repository,
        program=marker if marker in known_agents() else actor.program,
    )
    if not may(actor, Permission.READ_WORKS):
        return actor
    if actor.work and actor.worklet:
        scheme = (await run_in_threadpool(bench.worklets.record, actor.work, actor.worklet, closed_too=True)).scheme
        # Any other program may be an agent that we do not know.
        actor = replace(actor, in_shell=True) if scheme in _SHELLS else replace(actor, program=scheme)
    if (work := unquote(headers.get("x-memory-talk-work", "")) or actor.work) and work != actor.work:
        work = (await run_in_threadpool(bench.works.get, work)).id
    return bench.accounts.in_work(actor, work)


def _repository(header: str | None) -> Identity | None:
    try:
        return None if header is None else from_afar(_IDENTITY.validate_json(unquote(header)))
    except ValueError as error:
        raise _unreadable_repository() from error


def from_afar(repository: Identity) -> Identity:
    """Check a repository that another machine describes. Its paths must name that machine, to pass for none of ours."""
    texts = [repository.directory, repository.clone, *repository.remotes, *repository.roots]
    is_plain = all(text and printable(text) == text and len(text) < 1000 for text in texts)
    is_elsewhere = all(map(names_a_machine, texts[:2])) and not any(map(is_local_path, texts))
    if repository.git and is_plain and is_elsewhere:
        return repository
    raise _unreadable_repository()


def _unreadable_repository() -> Invalid:
    return Invalid(
        Phrase("request.bad_repository_header", "X-Memory-Talk-Repository cannot be read."),
        hint="Use the same version of memory.talk as the server.",
    )


By = Annotated[Actor, Depends(caller)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE)]
Number = Annotated[int | None, Query(ge=0, le=2**31 - 1)]
