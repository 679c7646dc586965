import subprocess
import sys
import traceback

import pytest

from memorytalk.errors import ModelFailure
from memorytalk.llm.model import Answer, Model

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}
KEY, TEXT = "the-users-key", "the user's own words"


@pytest.fixture(params=["anthropic", "openai"])
def model(request, endpoint):
    return lambda *steps, **settings: Model(endpoint.settings(request.param, *steps, **settings))


def test_an_answer_comes_with_its_tokens(model, endpoint):
    assert model({"text": "<think>Hm.</think> 好的。\n"}, API_KEY=KEY).text("Be brief.", TEXT) == Answer("好的。", 120)
    assert KEY in endpoint.headers[0] and endpoint.bodies[0]["messages"][-1]["content"] == TEXT


@pytest.mark.parametrize("status", [429, 529])
@pytest.mark.slow
def test_a_busy_provider_is_asked_again(model, status):
    assert model({"status": status}, {"json": {"n": 1}}).json("", TEXT, SCHEMA) == Answer({"n": 1}, 120)


@pytest.mark.slow
def test_a_request_that_times_out_is_sent_again(model):
    assert model({"hang": True}, {"text": "Here."}, SECONDS="1").text("", TEXT).value == "Here."


@pytest.mark.slow
def test_a_provider_that_never_answers_is_given_up(model, monkeypatch):
    monkeypatch.setattr("memorytalk.llm.sdks.RETRIES", 0)
    with pytest.raises(ModelFailure, match="in time"):
        model({"hang": True}, SECONDS="1").text("", TEXT)


@pytest.mark.parametrize("first", ['{"n": ', '{"n": "one"}', "Sure!", ""])
@pytest.mark.slow
def test_an_answer_that_does_not_fit_gets_one_more_try(model, first):
    assert model({"text": first}, {"text": '```json\n{"n": 1}\n```'}).json("", TEXT, SCHEMA) == Answer({"n": 1}, 240)


@pytest.mark.slow
def test_a_server_without_structured_output_is_asked_in_words(model, endpoint):
    assert model({"status": 400}, {"json": {"n": 1}}).json("", TEXT, SCHEMA).value == {"n": 1}
    assert ["json_schema" in str(body) for body in endpoint.bodies] == [True, False]
    assert '"required": ["n"]' in str(endpoint.bodies[1])


@pytest.mark.parametrize(
    ("step", "cause", "requests", "tokens"),
    [
        ({"status": 401, "text": f"Bad key {KEY} for {TEXT}"}, "refused the key", 1, 0),
        ({"status": 404}, "does not know the model", 1, 0),
        ({"status": 400, "text": "prompt is too long"}, "so long a text", 1, 0),
        ({"status": 429}, "rate limit", 3, 0),
        ({"status": 429, "wait": "3600"}, "rate limit", 1, 0),
        ({"status": 529}, "overloaded", 3, 0),
        ({"json": {"n": 1}, "stop": "max_tokens"}, "cut off", 1, 120),
        ({"stop": "refusal"}, "declined", 1, 120),
        ({"text": TEXT}, "not the JSON asked for", 2, 240),
        ({"raw": "<html>"}, "not its API's", 1, 0),
        ({"raw": "{}"}, "not its API's", 1, 0),
    ],
)
@pytest.mark.slow
def test_a_failure_names_its_cause_but_neither_key_nor_text(model, endpoint, step, cause, requests, tokens):
    asked = model(step, API_KEY=KEY)
    with pytest.raises(ModelFailure, match=cause) as caught:
        asked.json("", TEXT, SCHEMA)
    told = "".join(traceback.format_exception(caught.value))
    assert KEY not in told and TEXT not in told
    assert (len(endpoint.bodies), asked.tokens) == (requests, tokens)


@pytest.mark.slow
def test_credentials_meant_for_the_users_agents_are_not_sent(model, endpoint, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "not-ours")
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: not-ours\nauthorization: Bearer not-ours\nx-api-key: not-ours")
    model({"text": "Yes."}).text("", TEXT)
    assert "not-ours" not in endpoint.headers[0]


@pytest.mark.slow
def test_no_sdk_is_loaded_before_it_is_needed():
    code = "import sys, memorytalk.knowledge.memories.distiller; print(*sys.modules)"
    assert not {"anthropic", "openai"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.mark.parametrize(
    ("refusal", "limits"),
    [
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", ["max_completion_tokens"]),
        ("'max_tokens' or 'max_completion_tokens' is too large: 8192. The maximum context length is 8192.", []),
    ],
)
@pytest.mark.slow
def test_a_limit_on_the_answer_gives_way_to_the_server(endpoint, refusal, limits):
    assert (
        Model(endpoint.settings("openai", {"status": 400, "text": refusal}, {"text": "Here."})).text("", TEXT).value
        == "Here."
    )
    assert [name for name in endpoint.bodies[-1] if name.startswith("max_")] == limits


@pytest.mark.parametrize(
    "content", ["Hm.</think>Here.", [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Here."}]]
)
@pytest.mark.slow
def test_reasoning_is_left_out_however_it_comes(endpoint, content):
    assert Model(endpoint.settings("openai", {"text": content})).text("", TEXT).value == "Here."


@pytest.mark.slow
def test_an_answer_that_broke_its_schema_is_refused(endpoint):
    with pytest.raises(ModelFailure, match="could not keep to the form"):
        Model(endpoint.settings("anthropic", {"text": "{}", "stop": "schema_enforcement_failed"})).text("", TEXT)
