from dataclasses import replace

from tests.app.delivery.conftest import shop  # noqa: F401
from tests.app.why.test_origins import PROMPT, Session, repository  # noqa: F401
from tests.base.history.test_blame import commit


def test_the_agent_and_its_prompt_are_shown_before_a_commit_and_after_a_move(bench, alice, repository):  # noqa: F811
    Session(repository).ask().add()
    folder, here = repository.folder, replace(alice, directory=str(repository.folder))
    assert PROMPT in bench.code_stories.why("pay.py:2", by=here).text
    written = commit(folder, "Retry", {})
    wrapped = (folder / "pay.py").read_text().replace("Backoff(", "Backoff(\n        ")
    commit(folder, "Tidy", {"pay.py": None, "lib/pay.py": wrapped})
    for target in ("lib/pay.py:3", written):
        assert PROMPT in bench.code_stories.why(target, by=here).text
        assert PROMPT not in bench.code_stories.why(target, by=replace(here, proof="tool")).text
