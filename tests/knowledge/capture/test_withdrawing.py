"""What someone erases also leaves what was derived from it, and is not derived again."""

from memorytalk.knowledge.briefing.selection import Audience

SAID = "the landlord of the hangar is called Quokka Fjord"


def everything(bench, work, alice):
    brief = bench.start_briefs.for_work(bench.works.get(work), Audience(user="alice", work=work), budget=2000).text
    return brief + str(bench.search("hangar landlord", limit=20, by=alice).hits)


def test_a_memory_deleted_with_its_round_leaves_the_note_and_the_answers(bench, alice, work, chat, captured):
    chat.ask(f"Remember: {SAID}")
    chat.answer("Noted: Quokka Fjord it is.")
    chat.ask("Who was it?")
    chat.answer(f"You said that {SAID}.")
    [memory] = captured()
    assert SAID in captured(notes=True)[0].content

    bench.memory_deletion.forget(memory.id, with_round=True, by=alice)
    assert SAID not in everything(bench, work, alice)

    chat.ask("Go on")
    chat.answer(f"The roof is mended. Still, {SAID}.")
    assert "The roof is mended." in captured(notes=True)[0].content
    assert SAID not in everything(bench, work, alice)


def test_a_deleted_note_is_not_rebuilt_from_the_same_rounds(bench, alice, chat, captured):
    chat.ask(f"Note that {SAID}")
    chat.answer(f"So {SAID}.")
    [note] = captured(notes=True)
    bench.memories.delete(note.id, by=alice)

    chat.ask("Mend the roof")
    chat.answer("The roof is mended.")
    assert [note.content for note in captured(notes=True)] == ["Asked: Mend the roof\nDone: The roof is mended."]
