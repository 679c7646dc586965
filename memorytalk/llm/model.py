"""Ask a language model for text, or for JSON that matches a schema."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from memorytalk.base.settings import Settings
from memorytalk.llm import headless
from memorytalk.llm.choice import ModelChoice, choose
from memorytalk.llm.exchange import Cause, ModelReply, ModelRequest, Schema

Value = TypeVar("Value")
# Local models often print their reasoning before the answer. The opening tag may be missing, because it can be part of
# their prompt template.
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    tokens: int


class Model:
    """A model sends requests to the configured provider and counts the tokens that they use.

    It is cheap to create, so create one for each job. The constructor raises `NoModel` if none is configured, and a
    failed request raises `ModelFailure`.
    """

    def __init__(self, settings: Settings, *, provider: str | None = None, api_key: str | None = None) -> None:
        self._choice, self._settings = choose(settings, provider, api_key), settings
        self.tokens = 0  # This counts input and output tokens, including those of unusable answers.

    def text(self, system: str, user: str) -> Answer[str]:
        return self._ask(ModelRequest(system=system, user=user), _parse_text, failure_cause=Cause.EMPTY)

    def json(self, system: str, user: str, schema: Schema, *, accept: Schema | None = None) -> Answer[dict[str, Any]]:
        """Ask for a JSON object that matches `schema`, which should be built with `strict_object`.

        If `accept` is given, the answer is validated against that schema instead, so it may be a looser one.
        """
        # The prompt repeats the schema, because some servers ignore the schema parameter.
        system += f"\n\nAnswer with one JSON object alone, which fits this schema:\n{json.dumps(schema)}"
        request = ModelRequest(system=system, user=user, schema=schema)
        return self._ask(request, lambda text: _parse_json(text, accept or schema), failure_cause=Cause.MISFIT)

    def _ask(
        self, request: ModelRequest, parse: Callable[[str], Value | None], *, failure_cause: Cause
    ) -> Answer[Value]:
        """Send the request, and retry once with a reminder if the answer cannot be parsed.

        `failure_cause` chooses the error that is raised if the second answer cannot be parsed either.
        """
        tokens_before = self.tokens
        reminder = "\n\nAn earlier answer was empty or in the wrong form. Keep exactly to the form asked for."
        for attempt in (request, replace(request, system=request.system + reminder)):
            reply = _send(self._choice, attempt, self._settings)
            self.tokens += reply.tokens
            if reply.fault:
                raise reply.fault.failure(self._choice.provider)
            if (value := parse(_THINKING.sub("", reply.text))) is not None:
                return Answer(value, self.tokens - tokens_before)
        raise failure_cause.failure(self._choice.provider)


def _send(choice: ModelChoice, request: ModelRequest, settings: Settings) -> ModelReply:
    """Send the request to the chosen provider. Each SDK takes tens of megabytes, so it is imported only when used."""
    match choice.provider:
        case "anthropic":
            from memorytalk.llm import anthropic_api

            return anthropic_api.send(choice, request)
        case "openai":
            from memorytalk.llm import openai_api

            return openai_api.send(choice, request)
        case "claude":
            return headless.ask_claude(choice, request, settings.environment)
        case _:
            return headless.ask_codex(choice, request, settings.environment)


def _parse_text(text: str) -> str | None:
    return text.strip() or None


def _parse_json(text: str, schema: Schema) -> dict[str, Any] | None:
    """Return the JSON object in the text if it matches the schema. A code fence or prose around it is ignored."""
    from jsonschema import Draft202012Validator

    value: dict[str, Any]
    try:
        value, _end = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    return value if Draft202012Validator(dict(schema)).is_valid(value) else None
