"""Turn a function into an MCP tool. Its signature gives the schema, and its docstring the description for the model.

The first parameter is a `Call`. Parameters of type `Part[...]` receive the server's stores and services, and the rest
are the tool's arguments. A work is a task that the server runs agents in.
"""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any

from anyio.to_thread import run_sync
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, may
from memorytalk.base.text import one_line, shorten
from memorytalk.errors import Invalid
from memorytalk.server.parts import Parts, part_class

Tags = Annotated[Sequence[str], Field(max_length=20)]

_REPORTED_ERRORS = 5


@dataclass(frozen=True)
class Call:
    """A call says who is using a tool. It is every tool's first parameter."""

    by: Actor

    @property
    def work(self) -> str:
        """Return the id of the caller's work, or raise if the caller is not in one."""
        if self.by.work is None:
            raise Invalid(
                "This tool is for an agent in a work, and you are in none.",
                hint="Start the agent with `memory.talk work attach`, or set MEMORY_TALK_WORK.",
            )
        return self.by.work


@dataclass(frozen=True)
class Tool:
    function: Callable[..., str] | Callable[..., Awaitable[str]]
    read_only: bool = False
    destructive: bool = False
    # Allow callers with a tool's key, which is a restricted key made for another application.
    open_to_tool_keys: bool = False
    # List the tool only for a caller who is in a work. A client that knows an unlisted tool's name may still call it.
    for_works: bool = False
    # Never list the tool, because a listed tool can do the same job. It can still be called by name.
    covered_by_another: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return one_line(self.function.__doc__ or "")

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self._arguments.model_json_schema(schema_generator=_LeanSchema)
        return {key: schema[key] for key in ("type", "properties", "required") if key in schema}

    def is_open_to(self, call: Call) -> bool:
        """Return whether the caller may call this tool."""
        return self.open_to_tool_keys or may(call.by, Permission.READ_WORKS)

    def is_offered_to(self, call: Call) -> bool:
        """Return whether this tool appears in the caller's list of tools."""
        applies = call.by.work is not None or not self.for_works
        return applies and not self.covered_by_another and self.is_open_to(call)

    async def run(self, call: Call, parts: Parts, arguments: Mapping[str, Any]) -> str:
        injected_parts: dict[str, object] = {name: parts[kind] for name, kind in self._part_classes.items()}
        bound_function: Callable[[], Any] = partial(self.function, call, **injected_parts, **self._checked(arguments))
        text: str = await (bound_function() if inspect.iscoroutinefunction(self.function) else run_sync(bound_function))
        return text

    @cached_property
    def _part_classes(self) -> dict[str, type]:
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name: kind for p in parameters if (kind := part_class(p.annotation))}

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _call, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            # To pydantic, a default of `...` means that the field is required.
            p.name: (p.annotation, ... if p.default is p.empty else p.default)
            for p in parameters
            if p.name not in self._part_classes
        }
        # Setting a maximum length also makes pydantic refuse a lone surrogate.
        config = ConfigDict(extra="forbid", str_max_length=limits.OBJECT_FILE_BYTES)
        return create_model(self.name, __config__=config, **fields)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Validate the arguments. A null counts as absent, because some models send it for what they leave out."""
        try:
            return dict(self._arguments.model_validate({k: v for k, v in arguments.items() if v is not None}))
        except ValidationError as error:
            causes = (f"{shorten('.'.join(map(str, e['loc'])))}: {e['msg']}" for e in error.errors()[:_REPORTED_ERRORS])
            names = ", ".join(self.schema["properties"]) or "no arguments"
            raise Invalid(f"{'; '.join(causes)}.", hint=f"`{self.name}` takes {names}.") from error


class _LeanSchema(GenerateJsonSchema):
    """This generator omits titles, defaults, nulls and string lengths, since schemas cost tokens in every request."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": "string"}
