import pytest

from memorytalk.base.settings import Settings
from memorytalk.cli.connect.checks import examine
from memorytalk.errors import Invalid, NoModel
from memorytalk.llm.choice import OFFICIAL_URLS, choose

ANTHROPIC, OPENAI, LOCAL = OFFICIAL_URLS["anthropic"], OFFICIAL_URLS["openai"], "http://localhost:11434/v1"


def ours(**values):
    return {f"MEMORY_TALK_LLM_{name}": value for name, value in values.items()}


GATEWAY = ours(PROVIDER="openai", BASE_URL=LOCAL, API_KEY="set")


@pytest.mark.parametrize(
    ("environment", "asked", "expected"),
    [
        ({"OMP_AI_API_KEY": "omp"}, (), (ANTHROPIC, "omp")),
        ({"OMP_AI_API_KEY": "omp", "OMP_AI_PROVIDER": "openai"}, (), (OPENAI, "omp")),
        ({"OMP_AI_API_KEY": "omp"} | ours(PROVIDER="openai", BASE_URL=LOCAL), (), (LOCAL, "")),
        (GATEWAY, ("openai",), (LOCAL, "set")),
        (GATEWAY, (None, "sent"), (LOCAL, "sent")),
        (GATEWAY, ("anthropic", "sent"), (ANTHROPIC, "sent")),
        (ours(PROVIDER="codex", BASE_URL=LOCAL), (None, "sent"), (ANTHROPIC, "sent")),
    ],
)
def test_a_key_goes_only_to_its_own_provider(environment, asked, expected):
    chosen = choose(Settings(environment), *asked)
    assert (chosen.base_url, chosen.api_key) == expected


@pytest.mark.parametrize(
    ("environment", "asked", "cause"),
    [
        ({"ANTHROPIC_API_KEY": "theirs", "OPENAI_API_KEY": "theirs"}, (), "No language model"),
        ({"ANTHROPIC_API_KEY": "theirs"} | ours(PROVIDER="anthropic"), (), "No API key"),
        (GATEWAY, ("anthropic",), "No API key"),
        (ours(PROVIDER="gemini"), (), "not one that it knows"),
        (ours(PROVIDER="openai", BASE_URL="localhost:11434"), (), "not a plain URL"),
        ({}, ("openai", "密钥"), "not ASCII"),
    ],
)
def test_no_model_is_used_until_one_is_fully_set_up(environment, asked, cause):
    with pytest.raises(NoModel, match=cause):
        choose(Settings(environment), *asked)


def test_a_request_cannot_ask_for_the_users_signed_in_program():
    with pytest.raises(Invalid, match="anthropic or openai"):
        choose(Settings({}), "claude")


@pytest.mark.slow
def test_doctor_says_which_models_are_set_up(server, monkeypatch):
    def doctor(**values):
        for name, value in ours(**values).items():
            monkeypatch.setenv(name, value)
        return {found.check: f"{found.status}: {found.detail}" for found in examine(server.client())}

    monkeypatch.setenv("PATH", str(server.bin))
    found = doctor()
    assert found["language model"].startswith("absent") and found["recall by meaning"].startswith("absent")
    assert doctor(PROVIDER="codex")["language model"] == "broken: `codex` is not on PATH."
    assert doctor(PROVIDER="openai")["language model"] == "broken: No API key is set for openai."
    assert doctor(BASE_URL=LOCAL, MODEL="qwen3")["language model"] == f"ok: qwen3 at {LOCAL}"
