import pytest

from tests.support import wait_until


@pytest.fixture
def work(bench, alice):
    return bench.works.create("Ship the release", by=alice).id


@pytest.fixture
def shows(bench, work):
    """Wait until a worklet of `work` has the text on its screen."""

    def shows(worklet, text):
        def screen():
            return bench.terminals.screen(work, worklet.id).text

        return wait_until(lambda: text in screen(), lambda: f"{text!r} in:\n{screen()}")

    return shows


@pytest.fixture
def ended(bench, work):
    """Wait for a worklet of `work` to end, and give it as it then is."""
    return lambda worklet: wait_until(lambda: not (now := bench.worklets.get(work, worklet.id)).alive and now)
