"""Deleting a memory, with the round that it came from and what repeats it."""

from functools import partial

from memorytalk.actor import Actor
from memorytalk.errors import Forbidden, Invalid
from memorytalk.memories.store import texts_of
from memorytalk.models.memories import Erased, Memory
from memorytalk.trace.rounds import is_visible_to
from memorytalk.workbench.wiring import Workbench


def forget(bench: Workbench, ref: str, *, with_round: bool = False, by: Actor) -> Erased:
    memory = bench.memories.get(ref, by=by)
    if with_round:
        _blank_round(bench, memory, by)  # First: after a crash, the memory is still there to try again with.
    bench.memories.delete(memory.id, by=by)
    return Erased(id=memory.id, card=memory.card)


def _blank_round(bench: Workbench, memory: Memory, by: Actor) -> None:
    rounds, withheld = bench.conversations.stored, bench.trace.withheld
    if not memory.round or (row := rounds.find(memory.round)) is None:
        raise Invalid(f"Memory {memory.id} came from no round.", hint="Delete it without --with-round.")
    if by.is_agent or not is_visible_to(row, by):
        who = "a person" if by.is_agent else row.user
        raise Forbidden(f"Only {who} may blank that round.", hint="Delete the memory without --with-round.")
    # The agent still knows the words, and may say them again.
    withheld.add(place := row.work or row.conversation, texts_of(memory))
    rounds.blank(row, others=partial(withheld.without, place))
    if row.work:
        bench.inbox.reword(row.work, partial(withheld.without, place))
    bench.index.discard()  # It follows only new rounds, so it is made again.
    bench.memories.erase_quotes_of(memory.round)
