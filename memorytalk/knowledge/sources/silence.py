"""Finds the exchanges that were chosen for an agent, but no longer hold."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from memorytalk.knowledge.sources.exchange_ids import parse_exchange_id
from memorytalk.knowledge.sources.exchanges import Exchange


@dataclass(frozen=True)
class Matter:
    """The part of a conversation that is about to be given."""

    source: str
    exchanges: list[Exchange]
    # The first of them, which are surely about one thing.
    core: list[Exchange]
    quotation: str


def silenced_rounds(matters: Iterable[Matter], muted: Collection[str]) -> set[int]:
    return {each.round for matter in matters for each in _with_lead_up(matter, set(_muted_rounds(matter, muted)))}


def _muted_rounds(matter: Matter, muted: Collection[str]) -> Iterator[int]:
    for exchange in filter(None, map(parse_exchange_id, muted)):
        if matter.source.partition(":")[2].startswith(f"conversation {exchange.conversation} "):
            yield from (each.round for each in matter.exchanges if each.round in exchange.rounds)


def _with_lead_up(matter: Matter, rounds: Collection[int]) -> list[Exchange]:
    """Without a correction, what led up to it would give the agent's wrong guess as the last word."""
    end = max((at + 1 for at, each in enumerate(matter.core) if each.round in rounds), default=0)
    return [each for at, each in enumerate(matter.exchanges) if at < end or each.round in rounds]
