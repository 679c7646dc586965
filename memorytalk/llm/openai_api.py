"""Send a request to a Chat Completions API: OpenAI's, or a compatible one such as Ollama's or llama.cpp's."""

import re
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from memorytalk.llm import sdks
from memorytalk.llm.choice import ModelChoice
from memorytalk.llm.exchange import Cause, ModelReply, ModelRequest

_FAULTS = {"length": Cause.TRUNCATED, "content_filter": Cause.REFUSED}


def send(choice: ModelChoice, request: ModelRequest) -> ModelReply:
    with sdks.translated_errors(openai), _client(choice) as client:
        completion = _create(client, choice, request)
        first = completion.choices[0]
        text = _text_of(first.message.content)
        reported_tokens = completion.usage.total_tokens if completion.usage else 0
        return ModelReply(
            text=text,
            # Some local servers report no usage, so estimate it at three bytes a token for the token budget.
            tokens=int(reported_tokens or len((request.system + request.user + text).encode(errors="replace")) // 3),
            fault=Cause.REFUSED if first.message.refusal else _FAULTS.get(first.finish_reason),
        )


def _text_of(content: Any) -> str:
    """Return a message's text. Some providers send a list of parts, which includes their reasoning."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return "".join(content or "")


def _client(choice: ModelChoice) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=choice.api_key or sdks.NO_KEY,
        base_url=choice.base_url,
        timeout=choice.seconds,
        max_retries=sdks.RETRIES,
        http_client=openai.DefaultHttpxClient(**sdks.http_options()),
    )


def _create(client: openai.OpenAI, choice: ModelChoice, request: ModelRequest) -> ChatCompletion:
    headers_to_omit = ["OpenAI-Organization", "OpenAI-Project", *sdks.foreign_headers("OPENAI_CUSTOM_HEADERS")]
    headers: dict[str, str | openai.Omit] = dict.fromkeys(headers_to_omit, openai.omit)

    # OpenAI's reasoning models reject `max_tokens`, and Ollama ignores `max_completion_tokens`.
    options: dict[str, Any] = {"max_completion_tokens" if choice.is_official else "max_tokens": sdks.OUTPUT_TOKENS}
    if request.schema:
        schema = {"name": "answer", "strict": True, "schema": dict(request.schema)}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    while True:  # Retry for as long as a rejected option can be renamed or removed.
        try:
            completion: ChatCompletion = client.chat.completions.create(
                model=choice.model,
                messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
                extra_headers=headers | {"Authorization": f"Bearer {choice.api_key or sdks.NO_KEY}"},
                **options,
            )
        except openai.APIStatusError as error:
            if not _relax_options(options, error):
                raise
        else:
            return completion


def _relax_options(options: dict[str, Any], error: openai.APIStatusError) -> bool:
    """Rename or remove the option that the server rejected. Return False if there is nothing to change."""
    limit_option = next((name for name in options if name.startswith("max_")), None)
    is_refusal = error.status_code in (400, 422)
    if (
        is_refusal
        and limit_option == "max_tokens"
        and re.search("(?i)unsupported|not supported", error.message)
        and limit_option in error.message
    ):
        options["max_completion_tokens"] = options.pop(limit_option)
    elif (
        is_refusal
        and limit_option
        and (limit_option in error.message or f"{sdks.OUTPUT_TOKENS} in the completion" in error.message)
    ):
        del options[limit_option]  # The model's context is too small for our limit, so let the server choose one.
    elif "response_format" in options and sdks.lacks_schemas(error):
        del options["response_format"]
    else:
        return False
    return True
