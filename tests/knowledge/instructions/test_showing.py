"""What people are shown of instructions that were given in sessions, and what becomes of them as cards."""

WORDS, SENTENCE = "No, we use pnpm here. Never run npm install.", "Install packages with pnpm, never npm."


def test_each_later_session_counts_and_the_one_that_said_it_does_not(bench, alice, session):
    def times_given():
        return [each.times_given for each in bench.instruction_lists.of_project("shop", by=alice).instructions]

    session().instruct(WORDS, SENTENCE)
    assert times_given() == [0]
    session()
    session().type("Which pnpm packages do we install?")
    assert times_given() == [2]


def test_words_that_no_agent_reworded_are_not_shown_as_an_agents(bench, alice, session):
    session().type("Remember that we never deploy on Fridays.")
    [said] = bench.memories.instructions()
    assert bench.lookup.read(said.id, by=alice).text.endswith("words:\n> Remember that we never deploy on Fridays.")


def test_its_card_is_in_the_next_start_brief_in_its_place(bench, alice, session):
    said = session().instruct(WORDS, SENTENCE)
    bench.memory_actions.promote(said.id, by=alice)
    brief = session().brief
    assert f"> {SENTENCE}" in brief
    assert "From an instruction that alice gave" in brief
    assert said.id not in brief
