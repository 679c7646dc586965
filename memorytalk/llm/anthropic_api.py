"""Send a request to Anthropic's Messages API."""

import anthropic
from anthropic.types import Message, OutputConfigParam

from memorytalk.llm import sdks
from memorytalk.llm.choice import ModelChoice
from memorytalk.llm.exchange import Cause, ModelReply, ModelRequest

_FAULTS = {
    "max_tokens": Cause.TRUNCATED,
    "model_context_window_exceeded": Cause.TRUNCATED,
    "refusal": Cause.REFUSED,
    "schema_enforcement_failed": Cause.OFF_SCHEMA,
}


def send(choice: ModelChoice, request: ModelRequest) -> ModelReply:
    with sdks.translated_errors(anthropic), _client(choice) as client:
        message = _create(client, choice, request)
        usage = message.usage
        cached_tokens = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return ModelReply(
            text="".join(block.text for block in message.content if block.type == "text"),
            tokens=int(usage.input_tokens + cached_tokens + usage.output_tokens),
            fault=_FAULTS.get(message.stop_reason or ""),
        )


def _client(choice: ModelChoice) -> anthropic.Anthropic:
    return anthropic.Anthropic(
        api_key=choice.api_key or sdks.NO_KEY,
        base_url=choice.base_url.removesuffix("/v1"),
        timeout=choice.seconds,
        max_retries=sdks.RETRIES,
        http_client=anthropic.DefaultHttpxClient(**sdks.http_options()),
    )


def _create(client: anthropic.Anthropic, choice: ModelChoice, request: ModelRequest) -> Message:
    """Send the request, and send it again without the schema if the server does not support schemas."""
    headers: dict[str, str | anthropic.Omit] = dict.fromkeys(
        sdks.foreign_headers("ANTHROPIC_CUSTOM_HEADERS"), anthropic.omit
    )

    def create(output: OutputConfigParam | anthropic.Omit) -> Message:
        return client.messages.create(
            model=choice.model,
            max_tokens=sdks.OUTPUT_TOKENS,
            system=request.system,
            messages=[{"role": "user", "content": request.user}],
            output_config=output,
            extra_headers=headers | {"X-Api-Key": choice.api_key or sdks.NO_KEY},
        )

    if request.schema:
        try:
            return create({"format": {"type": "json_schema", "schema": dict(request.schema)}})
        except anthropic.APIStatusError as error:
            if not sdks.lacks_schemas(error):
                raise
    return create(anthropic.omit)
