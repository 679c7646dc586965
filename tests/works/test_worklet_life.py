import pytest
import sqlalchemy as sa

from memorytalk.errors import BadUri, Gone, NotFound
from tests.support import all_at_once, wait_until


def test_a_dead_first_worklet_is_never_taken_for_the_tenth(instance, bench, alice, work, shows):
    first = bench.worklets.open(work, "cat://", by=alice)
    for _ in range(8):
        bench.worklets.open(work, "https://example.invalid", by=alice)
    tenth = bench.worklets.open(work, "cat://", by=alice)
    instance.tmux("kill-session", "-t", f"={first.id}")
    with pytest.raises(Gone):
        bench.terminals.send(work, first.id, "for the first", submit=True, paste=False, by=alice)
    bench.worklets.close(work, first.id, by=alice)
    for ref in (first.id, "w1", "1"):
        with pytest.raises(NotFound):
            bench.worklets.close(work, ref, by=alice)
    bench.terminals.send(work, "w10", "for the tenth", submit=False, paste=False, by=alice)
    shows(tenth, "for the tenth")
    assert bench.terminals.screen(work, tenth.id).text == "for the tenth"


def test_a_missing_directory_is_named_and_nothing_is_created(instance, bench, alice, work):
    with pytest.raises(BadUri, match="absent' does not exist"):
        bench.worklets.open(work, f"bash://{instance.root}/absent", by=alice)
    assert (bench.worklets.all(work), bench.projects.all(), instance.tmux("list-sessions")) == ([], [], "")
    assert not (instance.root / "absent").exists()


@pytest.mark.slow
def test_a_directorys_name_is_taken_literally(instance, bench, alice, work, shows):
    instance.program("where", 'echo "[$PWD]"; cat')
    for name in ("two words", 'it\'s "so"', "$(echo x) `echo y`", "#{pane_id} #1?", "ends;", "配置", "back\\slash"):
        (folder := instance.root / name).mkdir()
        worklet = bench.worklets.open(work, f"where://{folder}", by=alice)
        assert worklet.cwd == str(folder)
        shows(worklet, f"[{folder}]")


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "code"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_a_command_that_ends_at_once_leaves_its_code_and_last_screen(instance, bench, alice, work, ended, ending, code):
    instance.program("brief", f"echo Last words; {ending}")
    for _ in range(5):
        worklet = ended(bench.worklets.open(work, "brief://", by=alice))
        screen = bench.terminals.screen(work, worklet.id)
        assert (worklet.exit_code, screen.state, screen.exit_code) == (code, "exited", code)
        assert screen.text.startswith("Last words")


def test_ctrl_c_is_the_programs_to_handle_and_closing_ends_it(instance, bench, alice, work, shows):
    traps = "trap 'echo Caught' INT; trap 'touch ended; exit' HUP"
    instance.program("patient", f"{traps}; echo Ready; for n in $(seq 600); do sleep 0.1; done")
    worklet = bench.worklets.open(work, f"patient://{instance.root}", by=alice)
    shows(worklet, "Ready")
    wait_until(
        lambda: (
            bench.terminals.press(work, "w1", ["C-c"], by=alice) and "Caught" in bench.terminals.screen(work, "w1").text
        )
    )
    assert bench.worklets.get(work, "w1").alive
    bench.worklets.close(work, "w1", by=alice)
    wait_until((instance.root / "ended").exists)


def test_worklets_are_resumed_after_their_tmux_server_was_killed(instance, bench, alice, work, shows, ended):
    instance.program("agent", "echo Started; cat")
    worklet = bench.worklets.open(work, "agent://", by=alice)
    instance.tmux("kill-server")
    assert ended(worklet).exit_code is None
    resumed = bench.worklets.reenter(work, "w1", by=alice)
    assert (resumed.id, resumed.alive) == (worklet.id, True)
    shows(worklet, "Started")


def test_archiving_ends_only_the_works_own_worklets(instance, bench, alice, work):
    child = bench.works.create("Child", parent=work, by=alice).id
    for each in (work, child):
        bench.worklets.open(each, "cat://", by=alice)
    bench.work_actions.update(work, status="archived", by=alice)
    assert instance.tmux("list-sessions", "-F", "#S").split() == [f"{child}-w1"]
    bench.work_actions.update(work, status="running", by=alice)
    assert not bench.worklets.get(work, "w1").alive
    assert bench.worklets.reenter(work, "w1", by=alice).alive


def test_worklets_opened_together_get_their_own_numbers(bench, alice, work):
    opened = all_at_once(6, lambda _: bench.worklets.open(work, "cat://", by=alice))
    assert sorted(worklet.id for worklet in opened) == [f"{work}-w{number}" for number in range(1, 7)]
    assert all(worklet.alive for worklet in bench.worklets.all(work))


@pytest.mark.slow
def test_a_shell_outlives_a_restart_and_a_kill_and_finds_the_new_server(server):
    api = server.client()
    work = api.works.create("Keep going").id
    api.worklets.attach(work, "bash://")
    api.worklets.send(work, "w1", "kept=$((6 * 7))")
    url = server.url
    assert server.json("server", "restart")["url"] == url
    server.kill()
    api = server.start().client()
    api.worklets.send(work, "w1", 'memory.talk work create --goal "From $kept" --parent $MEMORY_TALK_WORK')
    children = wait_until(lambda: api.works.forest()[0].children, lambda: api.worklets.screen(work, "w1").text)
    assert children[0].goal == "From 42"
    assert api.works.inbox(work) == []


def test_a_first_prompt_that_cannot_be_typed_is_given_up_and_told(instance, bench, alice, work, shows):
    instance.program("lines", "echo ready; exec cat")
    shows(bench.worklets.open(work, "lines://", prompt="x" * 5000, by=alice), "ready")
    wait_until(lambda: bench.watcher.poll() or bench.worklets.get(work, "w1").state == "idle", "the prompt to go")
    [news] = bench.inbox.items(work, limit=10)
    assert "first prompt" in news.subject and "lines of at most" in news.subject


def test_a_start_that_cannot_be_recorded_leaves_no_program_and_no_key(instance, bench, alice, work):
    bench.trace.db.execute(sa.text("CREATE TRIGGER refuse BEFORE INSERT ON spans BEGIN SELECT raise(ABORT, 'no'); END"))
    with pytest.raises(sa.exc.IntegrityError):
        bench.worklets.open(work, "cat://", by=alice)
    assert (bench.worklets.all(work), bench.accounts.keys.visible_to(alice)) == ([], [])
    assert instance.tmux("list-sessions") == ""


def test_a_worklet_never_lands_in_a_column_that_was_removed_while_it_opened(bench, alice, work, monkeypatch):
    bench.columns.add(work, alias="", beside=None, side="right", by=alice)
    project_at = bench.projects.at

    def remove_the_column_first(directory):
        bench.columns.remove(work, "c1", by=alice)
        return project_at(directory)

    monkeypatch.setattr(bench.projects, "at", remove_the_column_first)
    bench.worklets.open(work, "cat://", by=alice)
    assert [worklet.column for worklet in bench.worklets.all(work)] == ["c2"]
