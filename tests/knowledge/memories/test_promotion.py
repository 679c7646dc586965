"""A memory becomes a card with a rule, in one step."""

import pytest

from memorytalk.errors import Conflict, Invalid
from tests.support import make_repository


@pytest.fixture
def shop(bench, tmp_path):
    return bench.projects.at(make_repository(tmp_path / "shop"))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Amounts are whole cents. Floats lose money.", "Amounts are whole cents"),
        ("金额一律用整数的分。浮点数会丢钱。", "金额一律用整数的分"),
        ("Run `make test` in api/v1.2 first", "Run make test in api v1.2 first"),
        ("Never " + "ever " * 30, "Never" + " ever" * 11),
        ("字" * 200, "字" * 60),
    ],
)
def test_a_card_is_named_by_its_first_words_in_its_projects_folder(bench, alice, shop, text, title):
    memory = bench.memory_actions.remember(text, project=shop, by=alice)
    assert bench.memory_actions.promote(memory.id, by=alice).path == f"shop/{title}"


def test_a_text_that_gives_no_title_lends_its_id(bench, alice):
    memory = bench.memory_actions.remember("/// ...", by=alice)
    assert bench.memory_actions.promote(memory.id, by=alice).path == memory.id


@pytest.mark.parametrize("path", [None, "money", "conventions/money"])
def test_a_rule_holds_only_in_the_memorys_project(bench, alice, shop, tmp_path, path):
    blog = bench.projects.at(make_repository(tmp_path / "blog"))
    memory = bench.memory_actions.remember("Amounts are whole cents.", project=shop, by=alice)
    bench.memory_actions.promote(memory.id, path, forbid=[r"\bfloat\("], paths=["billing/**"], by=alice)
    assert [(rule.paths, rule.forbid) for rule in bench.rules.of(shop)] == [(["billing/**"], [r"\bfloat\("])]
    assert bench.rules.of(blog) == []


def test_a_bad_rule_or_an_unseen_edit_leaves_the_memory_as_it_was(bench, alice):
    memory = bench.memory_actions.remember("Amounts are whole cents.", by=alice)
    with pytest.raises(Invalid, match="not usable"):
        bench.memory_actions.promote(memory.id, forbid=["float("], by=alice)
    bench.memory_actions.edit(memory.id, content="Amounts are decimals.", by=alice)
    with pytest.raises(Conflict, match="since you read it"):
        bench.memory_actions.promote(memory.id, base_rev=memory.rev, by=alice)
    assert bench.memories.get(memory.id, by=alice).card is None


@pytest.mark.slow
def test_the_command_takes_the_rule_and_the_text(data):
    memory = data("memory", "add", "Cents, please.", "--no-project")["id"]
    rule = ("--forbid", "float", "--forbid", "a{1,2}b", "--path", "billing/**")
    card = data("memory", "promote", memory, "--text", "Amounts are whole cents.", *rule)
    assert (card["path"], card["body"].strip()) == ("Amounts are whole cents", "Amounts are whole cents.")
    assert (card["fields"]["forbid"], card["fields"]["paths"]) == (["float", "a{1,2}b"], ["billing/**"])
