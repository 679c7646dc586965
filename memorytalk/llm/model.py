"""Asking a model for text, or for JSON that fits a schema."""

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
# Local models often think aloud before they answer. The opening tag may be in their prompt's template.
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    tokens: int


class Model:
    """Cheap to make: take one for each job. Raises `NoModel` when made, and `ModelFailure` when asked."""

    def __init__(self, settings: Settings, *, provider: str | None = None, api_key: str | None = None) -> None:
        self._choice, self._settings = choose(settings, provider, api_key), settings
        self.tokens = 0  # In and out, with those of answers that were of no use.

    def text(self, system: str, user: str) -> Answer[str]:
        return self._ask(ModelRequest(system=system, user=user), _some_text, Cause.EMPTY)

    def json(self, system: str, user: str, schema: Schema, *, accept: Schema | None = None) -> Answer[dict[str, Any]]:
        """Build `schema` with `strict_object`. The answer must fit `accept`, which may be looser."""
        # Said in words too, for a server that ignores the schema.
        system += f"\n\nAnswer with one JSON object alone, which fits this schema:\n{json.dumps(schema)}"
        question = ModelRequest(system=system, user=user, schema=schema)
        return self._ask(question, lambda text: _fitting(text, accept or schema), Cause.MISFIT)

    def _ask(self, question: ModelRequest, read: Callable[[str], Value | None], unusable: Cause) -> Answer[Value]:
        before = self.tokens
        reminder = "\n\nAn earlier answer was empty or in the wrong form. Keep exactly to the form asked for."
        for attempt in (question, replace(question, system=question.system + reminder)):
            reply = _send(self._choice, attempt, self._settings)
            self.tokens += reply.tokens
            if reply.fault:
                raise reply.fault.failure(self._choice.provider)
            if (value := read(_THINKING.sub("", reply.text))) is not None:
                return Answer(value, self.tokens - before)
        raise unusable.failure(self._choice.provider)


def _send(choice: ModelChoice, question: ModelRequest, settings: Settings) -> ModelReply:
    """Each SDK takes tens of megabytes, so it is imported only by a server that uses it."""
    match choice.provider:
        case "anthropic":
            from memorytalk.llm import anthropic_api

            return anthropic_api.send(choice, question)
        case "openai":
            from memorytalk.llm import openai_api

            return openai_api.send(choice, question)
        case "claude":
            return headless.ask_claude(choice, question, settings.environment)
        case _:
            return headless.ask_codex(choice, question, settings.environment)


def _some_text(text: str) -> str | None:
    return text.strip() or None


def _fitting(text: str, schema: Schema) -> dict[str, Any] | None:
    """A code fence or a sentence around the object is forgiven."""
    from jsonschema import Draft202012Validator

    try:
        value: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None
    return value if Draft202012Validator(dict(schema)).is_valid(value) else None
