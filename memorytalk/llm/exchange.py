"""Define the request, the reply and the failures that all model providers share.

Failures use our own messages, because a provider's message may quote the API key or the prompt.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from memorytalk.base.phrases import Phrase
from memorytalk.errors import ModelFailure

Schema = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    system: str
    user: str
    schema: Schema | None = None


class Cause(Enum):
    """A cause is one way in which a request can fail. Its value is the error's wording and a hint for the user."""

    KEY = (
        Phrase("model.key", "refused the key"),
        Phrase("model.key_hint", "Check MEMORY_TALK_LLM_API_KEY, or the request's `api_key`."),
    )
    SIGNED_OUT = (
        Phrase("model.signed_out", "is not signed in"),
        Phrase("model.signed_out_hint", "Run it once as the server's user, and sign in."),
    )
    MISSING = (
        Phrase("model.missing", "could not be started"),
        Phrase("model.missing_hint", "Install it on the server's PATH."),
    )
    QUOTA = (
        Phrase("model.quota", "has reached a rate limit or its quota"),
        Phrase("model.quota_hint", "Try again later, or check the plan."),
    )
    OVERLOADED = (
        Phrase("model.overloaded", "is overloaded or down"),
        Phrase("model.overloaded_hint", "Try again later."),
    )
    UNREACHABLE = (
        Phrase("model.unreachable", "could not be reached"),
        Phrase("model.unreachable_hint", "Check the network and MEMORY_TALK_LLM_BASE_URL."),
    )
    UNKNOWN_MODEL = (
        Phrase("model.unknown_model", "does not know the model or the path"),
        Phrase("model.unknown_model_hint", "Check MEMORY_TALK_LLM_MODEL and MEMORY_TALK_LLM_BASE_URL."),
    )
    TOO_LONG = (
        Phrase("model.too_long", "cannot take so long a text"),
        Phrase("model.too_long_hint", "Send less, or use a model with a larger context."),
    )
    # The API answered with an error status that no other cause covers. With `REFUSED`, it is the model that declines.
    REJECTED = (
        Phrase("model.rejected", "rejected the request"),
        Phrase("model.rejected_hint", "Check MEMORY_TALK_LLM_MODEL, and that the account has credit."),
    )
    SLOW = (
        Phrase("model.slow", "did not answer in time"),
        Phrase("model.slow_hint", "Try again, or raise MEMORY_TALK_LLM_SECONDS."),
    )
    TRUNCATED = (
        Phrase("model.truncated", "was cut off before the end of its answer"),
        Phrase("model.truncated_hint", "Send a shorter text."),
    )
    REFUSED = (
        Phrase("model.refused", "declined to answer"),
        Phrase("model.refused_hint", "Leave out what it may object to, or use another model."),
    )
    GARBLED = (
        Phrase("model.garbled", "answered in a form that is not its API's"),
        Phrase("model.garbled_hint", "Check MEMORY_TALK_LLM_BASE_URL."),
    )
    CRASHED = (
        Phrase("model.crashed", "ended without an answer"),
        Phrase("model.crashed_hint", "Run it by hand to see why, and see `memory.talk doctor`."),
    )
    EMPTY = (
        Phrase("model.empty", "gave an empty answer twice"),
        Phrase("model.empty_hint", "Try again, or use another model."),
    )
    # The provider itself reported that it could not make the answer fit the schema. The request is not repeated.
    OFF_SCHEMA = (
        Phrase("model.off_schema", "could not keep to the form asked for"),
        Phrase("model.off_schema_hint", "Try again, or use a more capable model."),
    )
    # The provider reported no fault, but our own check found no JSON that fits the schema, even after a second request.
    MISFIT = (
        Phrase("model.misfit", "twice gave an answer that is not the JSON asked for"),
        Phrase("model.misfit_hint", "Try again, or use a more capable model."),
    )

    def failure(self, provider: str, note: str = "") -> ModelFailure:
        what, hint = self.value
        detail = f" ({note})" if note else ""
        return ModelFailure(Phrase("model.failed", "The model provider `{}` {}{}.", provider, what, detail), hint=hint)


@dataclass(frozen=True, kw_only=True)
class ModelReply:
    text: str
    tokens: int
    # Why the reply is unusable. A provider returns this instead of raising, so that the tokens are still counted.
    fault: Cause | None = None


def strict_object(**properties: object) -> dict[str, Any]:
    """Build an object schema in the form that providers demand: every property is required, and no other is allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
