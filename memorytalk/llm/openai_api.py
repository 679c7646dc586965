"""Chat Completions: OpenAI's own, and those of Ollama, llama.cpp and the like."""

import openai
from openai.types.chat import ChatCompletion
from openai.types.shared_params import ResponseFormatJSONSchema

from memorytalk.llm import sdks
from memorytalk.llm.choice import Choice
from memorytalk.llm.exchange import Cause, Question, Reply

_FAULTS = {"length": Cause.TRUNCATED, "content_filter": Cause.REFUSED}


def send(choice: Choice, question: Question) -> Reply:
    with sdks.explaining(openai), _client(choice) as client:
        completion = _create(client, choice, question)
        first = completion.choices[0]
        text = "".join(first.message.content or "")
        counted = completion.usage.total_tokens if completion.usage else 0
        return Reply(
            text=text,
            # Some local servers count nothing, and a budget still needs a figure.
            tokens=int(counted or len((question.system + question.user + text).encode(errors="replace")) // 3),
            fault=Cause.REFUSED if first.message.refusal else _FAULTS.get(first.finish_reason),
        )


def _client(choice: Choice) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=choice.api_key or sdks.NO_KEY,
        base_url=choice.base_url,
        timeout=choice.seconds,
        max_retries=sdks.RETRIES,
        http_client=openai.DefaultHttpxClient(**sdks.http_options()),
    )


def _create(client: openai.OpenAI, choice: Choice, question: Question) -> ChatCompletion:
    foreign = ["OpenAI-Organization", "OpenAI-Project", *sdks.foreign_headers("OPENAI_CUSTOM_HEADERS")]
    headers: dict[str, str | openai.Omit] = dict.fromkeys(foreign, openai.omit)

    def create(output: ResponseFormatJSONSchema | openai.Omit) -> ChatCompletion:
        return client.chat.completions.create(
            model=choice.model,
            messages=[{"role": "system", "content": question.system}, {"role": "user", "content": question.user}],
            response_format=output,
            # OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
            max_completion_tokens=sdks.OUTPUT_TOKENS if choice.is_official else openai.omit,
            max_tokens=openai.omit if choice.is_official else sdks.OUTPUT_TOKENS,
            extra_headers=headers | {"Authorization": f"Bearer {choice.api_key or sdks.NO_KEY}"},
        )

    if question.schema:
        try:
            schema = dict(question.schema)
            return create({"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}})
        except openai.APIStatusError as error:
            if not sdks.lacks_schemas(error):
                raise
    return create(openai.omit)
