"""The line for the person, on each real agent's screen."""

from tests.agents.lab import remembering

SAID = "Never round a refund upward"


def test_the_person_sees_what_was_told_and_kept_and_the_model_does_not(lab, agent):
    def sees(line):
        if agent != "kimi":
            seat.until(lambda: line in seat.screen(), line)

    lab.api.metas.write("card", "shop/payment retries", body="Payments are retried twice.")
    lab.model.rules = {SAID: [remembering(SAID), {"text": "Noted."}]}
    seat = lab.open(agent, prompt="Hello")
    sees("memory.talk: payment retries")
    seat.until(lambda: ("assistant", "Mock reply. 好的。") in seat.rounds(), "the first answer")
    seat.reaches("idle")
    seat.send(f"No. {SAID}.")
    seat.approve_tool()
    sees("memory.talk: saved a shared instruction: Never")  # A toast wraps the rest.
    seat.until(lambda: ("assistant", "Noted.") in seat.rounds(), "the tool's turn")
    seat.ask("Thank you")

    assert not [request for request in lab.model.requests if "memory.talk: " in request]
    assert not [text for _, text in seat.rounds() if "memory.talk: " in text]
    assert agent != "kimi" or "memory.talk: " not in seat.screen()
