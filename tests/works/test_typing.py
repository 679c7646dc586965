import pytest

from memorytalk.errors import Invalid, TooLarge
from tests.support import all_at_once, wait_until

LINES = "\n".join(f"line {number} 配置 $HOME; #{{x}}\tend" for number in range(700))
TEXTS = ["Enter", "-n x", "echo a;", ";", "a\\;", "C-c", "", LINES]


@pytest.fixture
def listener(instance, bench, alice, work, shows):
    instance.program("listen", 'exec 3> "$HOME/heard"; echo Listening; cat >&3')
    worklet = bench.worklets.open(work, "listen://", by=alice)
    shows(worklet, "Listening")
    return worklet


@pytest.fixture
def send(bench, alice, work, listener):
    return lambda text, submit=True: bench.terminals.send(work, "w1", text, submit=submit, paste=False, by=alice)


@pytest.fixture
def heard(instance, send):
    def heard():
        send("<end>")
        wait_until(lambda: (instance.root / "heard").read_bytes().endswith(b"<end>\n"))
        return (instance.root / "heard").read_text().removesuffix("<end>\n")

    return heard


@pytest.mark.parametrize("scrolled_back", [False, True])
def test_text_arrives_exactly_and_once(instance, listener, send, heard, scrolled_back):
    for text in TEXTS:
        if scrolled_back:
            instance.tmux("copy-mode", "-t", f"={listener.id}:")
            assert instance.tmux("display", "-p", "-t", f"={listener.id}:", "#{pane_in_mode}") == "1\n"
        send(text)
    assert heard() == "".join(f"{text}\n" for text in TEXTS)


def test_texts_sent_together_do_not_mix(send, heard):
    all_at_once(6, lambda number: send(f"text {number}"))
    assert sorted(heard().splitlines()) == [f"text {number}" for number in range(6)]


def test_text_that_would_not_arrive_whole_is_refused(send, heard):
    for text, refusal in (("x" * 5000, TooLarge), ("x\n" * 200_000, TooLarge), ("a\x1b[201~", Invalid)):
        with pytest.raises(refusal):
            send(text)
    assert heard() == ""


def test_keys_are_pressed_by_name_and_an_unknown_one_presses_none(bench, alice, work, send, heard):
    send("ab", submit=False)
    for keys in (["y", "Entre"], ["S-Enter"], ["C-Tab"], ["S-a"], []):
        with pytest.raises(Invalid):
            bench.terminals.press(work, "w1", keys, by=alice)
    bench.terminals.press(work, "w1", ["backspace", ";", "-", "\\", "Space", "#", "enter"], by=alice)
    assert heard() == "a;-\\ #\n"


def test_shift_tab_arrives_as_a_terminal_sends_it(bench, alice, work, heard):
    bench.terminals.press(work, "w1", ["S-Tab", "Enter"], by=alice)
    assert heard() == "\x1b[Z\n"


def test_the_screen_reaches_back_only_when_asked(bench, work, listener, send, shows):
    send("\n".join(f"<{number}>" for number in range(100)))
    shows(listener, "<99>")
    assert "<0>" not in bench.terminals.screen(work, "w1").text
    assert "<0>" in bench.terminals.screen(work, "w1", history=100).text
