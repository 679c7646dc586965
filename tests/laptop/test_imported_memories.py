import pytest

from tests.support import make_repository
from tests.support.agent_memories import claude_folder, topic, write

RULE = "Gallery thumbnails are rendered on upload."
QUESTION = "When are gallery thumbnails rendered?"


@pytest.mark.slow
def test_a_laptops_memories_go_to_the_project_of_their_repository(laptop):
    root = laptop.instance.root
    clone = make_repository(root / "second-checkout", "git@example.invalid:team/shop.git")
    bank = make_repository(root / "bank", "git@example.invalid:team/bank.git")
    (plain := root / "notes/shop").mkdir(parents=True)
    write(claude_folder(root, clone) / "a.md", topic(RULE))
    write(claude_folder(root, plain) / "a.md", topic("Gallery thumbnails are rendered by hand."))
    assert laptop.instance.json("import", "claude-code", cwd=bank)["imported"] == 2
    assert laptop.instance.json("import", "claude-code")["skipped"] == 2

    laptop.cli("connect", "claude")
    told = laptop.hook("UserPromptSubmit", prompt=QUESTION)
    assert RULE in told and "by hand" not in told
    assert RULE not in laptop.hook("UserPromptSubmit", prompt=QUESTION, cwd=bank, session_id="s2")
    assert RULE not in laptop.hook("UserPromptSubmit", prompt=QUESTION, cwd=plain, session_id="s3")
