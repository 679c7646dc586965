"""Build and parse the id of a part of a conversation, such as `shop:conversation c1 1 exchange 5-9`.

An exchange is a prompt with its replies. The last numbers are the ids of the rounds (stored messages) that hold the
part's first and last prompts. Those ids stay the same when the conversation grows, when its oldest rounds are deleted,
and when the index is rebuilt.
"""

import re
from dataclasses import dataclass

# The groups are the source's id, the conversation's id within it, and the exchange's first and optional last round.
_ID = re.compile(r"((?:[^:]*:)?conversation (.+) [0-9]+) exchange ([0-9]{1,18})(?:-([0-9]{1,18}))?")


@dataclass(frozen=True)
class ExchangeId:
    # This is the id of the whole conversation as a source.
    source: str
    conversation: str
    rounds: range


def exchange_id(source: str, first: int, last: int) -> str:
    return f"{source} exchange {first}" if last == first else f"{source} exchange {first}-{last}"


def parse_exchange_id(text: str) -> ExchangeId | None:
    if not (found := _ID.fullmatch(text)):
        return None
    source, conversation, first, last = found.groups()
    return ExchangeId(source, conversation, range(int(first), int(last or first) + 1))


def whole_source(text: str) -> str:
    """Return the id of the conversation that an exchange is part of. Any other id is returned as it is."""
    return exchange.source if (exchange := parse_exchange_id(text)) else text
