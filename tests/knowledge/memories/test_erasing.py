"""What is erased is nowhere, while the server still runs."""

import pytest

from tests.support import wait_until

FILES = ("memories.db", "memories.db-wal", "index.db", "index.db-wal", "server.log")


@pytest.fixture
def traces(shared, run, work):
    """Where a word can still be found."""

    def traces(word):
        views = {
            "list": ("memory", "list"),
            "memory search": ("memory", "search", "release"),
            "search": ("search", "release"),
            "export": ("memory", "export"),
            "recall": ("recall", "ship the release"),
            "brief": ("work", "recall", work),
        }
        shown = {name for name, words in views.items() if word in run(*words).stdout}
        # The index may keep a word without the start that it shares with its neighbour.
        return shown | {name for name in FILES if word[2:].encode() in read(shared.home / name)}

    return traces


@pytest.fixture
def add(data, traces):
    def add(word, padding=0):
        text = f"Ship the release with {word}. " + "And so on. " * padding + word
        memory = data("memory", "add", text, "--tag", word, "--no-project")["id"]
        before = {place.removesuffix("-wal") for place in traces(word)}
        assert before == {"list", "memory search", "search", "export", "recall", "brief", "memories.db", "index.db"}
        return memory

    return add


def read(file):
    return file.read_bytes() if file.exists() else b""


@pytest.mark.parametrize(("word", "padding"), [("quokkafjord", 0), ("wombatglyph", 400), ("麒麟饕餮貔貅", 0)])
def test_a_deleted_memory_is_nowhere(add, data, traces, word, padding):
    data("memory", "delete", add(word, padding))
    assert traces(word) == set()


def test_the_text_that_an_edit_replaced_is_nowhere(add, data, traces):
    data("memory", "edit", add("numbatvex"), "Something else.", "--tag", "")
    assert traces("numbatvex") == set()


def test_an_expired_memory_is_nowhere(add, data, run, traces):
    memory = add("dugongjinx")
    data("memory", "edit", memory, "--ttl", "1s")
    wait_until(lambda: run("memory", "show", memory).exit_code, "it to expire")
    assert traces("dugongjinx") <= set(FILES)
    wait_until(lambda: not traces("dugongjinx"), lambda: f"it to leave {traces('dugongjinx')}")


def test_a_pruned_memory_is_nowhere(add, data, traces):
    add("bilbyquartz")
    data("memory", "prune", "--days", "0", "--yes")
    assert traces("bilbyquartz") == set()
