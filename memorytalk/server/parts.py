"""Give each HTTP route and MCP tool the parts of the workbench that it names in its signature.

The workbench is the object that builds the server's stores and services, and each of those is a part. A parameter such
as `works: Part[Works]` receives the one instance of `Works`. Callers of the route or tool never see that parameter.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast

from fastapi import Depends
from starlette.requests import HTTPConnection

T = TypeVar("T")


class Parts:
    """Find a part by its class. A class with several instances is left out, because it would be ambiguous."""

    def __init__(self, parts: Collection[object]) -> None:
        counts = Counter(map(type, parts))
        self._by_class = {type(part): part for part in parts if counts[type(part)] == 1}

    def __getitem__(self, kind: type[T]) -> T:
        return cast(T, self._by_class[kind])


def parts_of(connection: HTTPConnection) -> Parts:
    return cast(Parts, connection.app.state.parts)


@dataclass(frozen=True)
class _Provider:
    """A FastAPI dependency that returns one part. It is async, because FastAPI would run a plain one in a thread."""

    kind: type

    async def __call__(self, connection: HTTPConnection) -> object:
        return parts_of(connection)[self.kind]


# At run time, `Part[Works]` is `Works` annotated with the FastAPI dependency that supplies it.
if TYPE_CHECKING:
    Part = Annotated[T, "A type checker sees `Part[Works]` as plain `Works`."]
else:

    class Part:
        def __class_getitem__(cls, kind: type) -> object:
            return Annotated[kind, Depends(_Provider(kind))]


def part_class(annotation: Any) -> type | None:
    """Return `Works` for the annotation `Part[Works]`, and None for an annotation that names no part."""
    providers = (getattr(marker, "dependency", None) for marker in getattr(annotation, "__metadata__", ()))
    return next((provider.kind for provider in providers if isinstance(provider, _Provider)), None)
