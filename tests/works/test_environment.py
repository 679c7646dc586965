import subprocess

import pytest

from memorytalk.errors import Unauthorized
from tests.support import files_in, wait_until

DUMP = 'env > "$HOME/draft$$"; mv "$HOME/draft$$" "$HOME/${1:-$MEMORY_TALK_WORKLET}"; cat'


def variables(file):
    wait_until(file.exists)
    return dict(line.partition("=")[::2] for line in file.read_text().splitlines())


@pytest.mark.slow
def test_each_worklet_has_its_own_identity_and_none_of_the_servers_secrets(make_instance):
    outer = make_instance()
    instance = make_instance(CLAUDECODE="1", MEMORY_TALK_LLM_API_KEY="ours", ANTHROPIC_API_KEY="the agent's $own")
    instance.program("dump", DUMP)
    exports = [part for pair in instance.env.items() for part in ("-e", "=".join(pair))]
    instance.program("serve", "memory.talk server start --port 0; touch $HOME/started; cat")
    outer.home.mkdir()
    # Not through libtmux, which would start this tmux in the environment of the tests.
    start = ["tmux", "-S", outer.settings.tmux_socket, "-f", "/dev/null", "new-session", "-d", *exports]
    subprocess.run([*start, "env", f"PATH={instance.env['PATH']}", "serve"], env=outer.env, check=True)
    wait_until((instance.root / "started").exists, timeout=90)
    for user in ("alice", "bob"):
        instance.client().users.add(user)
        api = instance.client(user=user)
        work = api.works.create("A goal").id
        worklet = api.worklets.attach(work, "dump://").id
        seen = variables(instance.root / worklet)
        identity = [seen[f"MEMORY_TALK_{name}"] for name in ("USER", "WORK", "WORKLET", "SERVER")]
        assert identity == [user, work, worklet, instance.url]
        assert instance.client(token=seen["MEMORY_TALK_TOKEN"]).users.get().name == user
        assert seen["ANTHROPIC_API_KEY"] == "the agent's $own"
        assert seen["TMUX"].startswith(instance.settings.tmux_socket)
        assert not {"CLAUDECODE", "MEMORY_TALK_LLM_API_KEY"} & seen.keys()
    instance.tmux("new-window", "-t", f"={worklet}:", str(instance.bin / "dump"), "by-hand")
    assert not {"CLAUDECODE", "MEMORY_TALK_LLM_API_KEY"} & variables(instance.root / "by-hand").keys()


@pytest.mark.parametrize("how", ["closed", "exited"])
def test_a_worklets_key_ends_with_it(instance, bench, alice, work, ended, how):
    instance.program("dump", DUMP)
    worklet = bench.worklets.open(work, "dump://", by=alice)
    token = variables(instance.root / worklet.id)["MEMORY_TALK_TOKEN"]
    assert bench.accounts.bearer(token).worklet == worklet.id
    assert not any(token.encode() in data for data in files_in(instance.home).values())
    if how == "closed":
        bench.worklets.close(work, "w1", by=alice)
    else:
        bench.terminals.press(work, "w1", ["C-d"], by=alice)
        ended(worklet)
    with pytest.raises(Unauthorized):
        bench.accounts.bearer(token)
