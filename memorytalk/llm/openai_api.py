"""Chat Completions: OpenAI's own, and those of Ollama, llama.cpp and the like."""

import re
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from memorytalk.llm import sdks
from memorytalk.llm.choice import ModelChoice
from memorytalk.llm.exchange import Cause, ModelReply, ModelRequest

_FAULTS = {"length": Cause.TRUNCATED, "content_filter": Cause.REFUSED}


def send(choice: ModelChoice, question: ModelRequest) -> ModelReply:
    with sdks.explaining(openai), _client(choice) as client:
        completion = _create(client, choice, question)
        first = completion.choices[0]
        text = _text_of(first.message.content)
        counted = completion.usage.total_tokens if completion.usage else 0
        return ModelReply(
            text=text,
            # Some local servers count nothing, and a budget still needs a figure.
            tokens=int(counted or len((question.system + question.user + text).encode(errors="replace")) // 3),
            fault=Cause.REFUSED if first.message.refusal else _FAULTS.get(first.finish_reason),
        )


def _text_of(content: Any) -> str:
    """Some providers give a list of parts, with their reasoning among them."""
    parts = [part["text"] for part in content if part["type"] == "text"] if isinstance(content, list) else content
    return "".join(parts or "")


def _client(choice: ModelChoice) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=choice.api_key or sdks.NO_KEY,
        base_url=choice.base_url,
        timeout=choice.seconds,
        max_retries=sdks.RETRIES,
        http_client=openai.DefaultHttpxClient(**sdks.http_options()),
    )


def _create(client: openai.OpenAI, choice: ModelChoice, question: ModelRequest) -> ChatCompletion:
    foreign = ["OpenAI-Organization", "OpenAI-Project", *sdks.foreign_headers("OPENAI_CUSTOM_HEADERS")]
    headers: dict[str, str | openai.Omit] = dict.fromkeys(foreign, openai.omit)

    # OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
    options: dict[str, Any] = {"max_completion_tokens" if choice.is_official else "max_tokens": sdks.OUTPUT_TOKENS}
    if question.schema:
        schema = {"name": "answer", "strict": True, "schema": dict(question.schema)}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    while True:
        try:
            completion: ChatCompletion = client.chat.completions.create(
                model=choice.model,
                messages=[{"role": "system", "content": question.system}, {"role": "user", "content": question.user}],
                extra_headers=headers | {"Authorization": f"Bearer {choice.api_key or sdks.NO_KEY}"},
                **options,
            )
        except openai.APIStatusError as error:
            if not _give_way(options, error):
                raise
        else:
            return completion


def _give_way(options: dict[str, Any], error: openai.APIStatusError) -> bool:
    """Change the option that a server refuses. False if there is none left."""
    limit = next((name for name in options if name.startswith("max_")), None)
    is_refusal = error.status_code in (400, 422)
    if (
        is_refusal
        and limit == "max_tokens"
        and re.search("(?i)unsupported|not supported", error.message)
        and limit in error.message
    ):
        options["max_completion_tokens"] = options.pop(limit)
    elif (
        is_refusal and limit and (limit in error.message or f"{sdks.OUTPUT_TOKENS} in the completion" in error.message)
    ):
        del options[limit]  # A small context has no room for so long an answer, and the server knows what it has.
    elif "response_format" in options and sdks.lacks_schemas(error):
        del options["response_format"]
    else:
        return False
    return True
