"""Define the request, the reply and the failures that all model providers share.

Failures use our own messages, because a provider's message may quote the API key or the prompt.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from memorytalk.errors import ModelFailure

Schema = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    system: str
    user: str
    schema: Schema | None = None


class Cause(Enum):
    """A cause is one way in which a request can fail. Its value is the error's wording and a hint for the user."""

    KEY = "refused the key", "Check MEMORY_TALK_LLM_API_KEY, or the request's `api_key`."
    SIGNED_OUT = "is not signed in", "Run it once as the server's user, and sign in."
    MISSING = "could not be started", "Install it on the server's PATH."
    QUOTA = "has reached a rate limit or its quota", "Try again later, or check the plan."
    OVERLOADED = "is overloaded or down", "Try again later."
    UNREACHABLE = "could not be reached", "Check the network and MEMORY_TALK_LLM_BASE_URL."
    UNKNOWN_MODEL = "does not know the model or the path", "Check MEMORY_TALK_LLM_MODEL and MEMORY_TALK_LLM_BASE_URL."
    TOO_LONG = "cannot take so long a text", "Send less, or use a model with a larger context."
    REJECTED = "rejected the request", "Check MEMORY_TALK_LLM_MODEL, and that the account has credit."
    SLOW = "did not answer in time", "Try again, or raise MEMORY_TALK_LLM_SECONDS."
    TRUNCATED = "was cut off before the end of its answer", "Send a shorter text."
    REFUSED = "declined to answer", "Leave out what it may object to, or use another model."
    GARBLED = "answered in a form that is not its API's", "Check MEMORY_TALK_LLM_BASE_URL."
    CRASHED = "ended without an answer", "Run it by hand to see why, and see `memory.talk doctor`."
    EMPTY = "gave an empty answer twice", "Try again, or use another model."
    OFF_SCHEMA = "could not keep to the form asked for", "Try again, or use a more capable model."
    MISFIT = "twice gave an answer that is not the JSON asked for", "Try again, or use a more capable model."

    def failure(self, provider: str, note: str = "") -> ModelFailure:
        what, hint = self.value
        return ModelFailure(f"The model provider `{provider}` {what}{f' ({note})' if note else ''}.", hint=hint)


@dataclass(frozen=True, kw_only=True)
class ModelReply:
    text: str
    tokens: int
    fault: Cause | None = None  # This is returned instead of raised, so that the reply's tokens are still counted.


def strict_object(**properties: object) -> dict[str, Any]:
    """Build an object schema in the form that providers demand: every property is required, and no other is allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
