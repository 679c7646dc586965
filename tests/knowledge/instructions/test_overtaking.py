"""A card that reverses an instruction, as agents' hooks see it."""

from memorytalk.knowledge.metas.decisions import DecisionRequest

SAID = "Always store money as integer cents."


def test_a_decision_ends_the_instruction_by_the_next_hook_until_it_is_said_again(bench, alice, session):
    instruction = session().instruct(SAID)
    assert SAID in (holder := session()).brief
    decided = bench.meta_writer.decide("shop/Money", DecisionRequest(choose="Store money as Decimal."), by=alice)
    assert any(instruction.id in warning for warning in decided.warnings)
    assert "Decimal" in holder.read("main.py")
    newcomer = session()
    assert "cents" not in newcomer.brief + newcomer.type("How do we store money amounts?")
    session().instruct(SAID)
    assert SAID in session().brief
