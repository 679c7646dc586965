import json
import shlex

import pytest

from memorytalk.base.settings import Settings
from memorytalk.errors import ModelFailure
from memorytalk.llm.model import Answer, Model
from tests.support import has_ended, wait_until

SCHEMA = {"type": "object", "required": ["n"]}


def saying(text, tokens=60):
    """The closing events of both programs. Each reader skips the other's."""
    usage = {"input_tokens": tokens, "output_tokens": tokens}
    events = [
        {"type": "result", "result": text, "usage": usage},
        {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
        {"type": "turn.completed", "usage": usage},
    ]
    return shlex.join(["printf", r"%s\n", *map(json.dumps, events)])


@pytest.fixture(params=["claude", "codex"])
def model(request, instance):
    def model(script, seconds=60):
        if script:
            instance.program(request.param, script)
        ours = {"MEMORY_TALK_LLM_PROVIDER": request.param, "MEMORY_TALK_LLM_SECONDS": str(seconds)}
        return Model(Settings(instance.env | ours | {"PATH": str(instance.bin), "OMP_API_KEY": "k", "CLAUDECODE": "1"}))

    for name in ("cat", "env", "ls", "sleep"):
        instance.program(name, f'PATH=/usr/bin:/bin exec {name} "$@"')
    return model


def test_it_runs_in_an_empty_folder_without_our_variables(model, instance):
    text = "$(touch x) 你好 " * 20_000
    assert model(f"cat >~/input; env >~/env; ls -A >~/files; {saying('Hi')}").text("", text) == Answer("Hi", 120)
    assert [(instance.root / name).read_text() for name in ("input", "files")] == [text, ""]
    variables = (instance.root / "env").read_text().splitlines()
    assert [v for v in variables if v.startswith(("MEMORY_TALK", "OMP", "CLAUDE"))] == ["MEMORY_TALK_NO_HOOKS=1"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'You have hit your usage limit.'", "quota"),
        (saying("Usage limit reached.", tokens=0), "quota"),
        ("echo 'Not logged in' >&2; exit 1", "not signed in"),
        ("""echo '{"type": "resu'""", "without an answer"),
        (saying('{"n": '), "not the JSON asked for"),
        (None, "could not be started"),
    ],
)
def test_a_failure_names_its_cause(model, script, cause):
    with pytest.raises(ModelFailure, match=cause):
        model(script).json("", "Hello", SCHEMA)


@pytest.mark.slow
def test_one_that_forks_and_hangs_leaves_no_process(model, instance):
    with pytest.raises(ModelFailure, match="in time"):
        model("sleep 600 & echo $! >~/child; wait", seconds=1).text("", "Hello")
    wait_until(lambda: has_ended((instance.root / "child").read_text()), "its child to end")


def test_a_child_left_behind_neither_holds_up_the_answer_nor_lives_on(model, instance):
    assert model(f"sleep 600 & echo $! >~/child; {saying('Hi')}").text("", "Hello").value == "Hi"
    wait_until(lambda: has_ended((instance.root / "child").read_text()), "its child to end")
