"""Find and quote the part of a past conversation that is relevant to a task.

An exchange is one prompt with its replies, and a matter is a run of exchanges on one subject. A rule is often settled
piecemeal, after the agent's wrong guesses. So the person's prompts are quoted from the exchange that matches until the
subject changes, but of the agent's replies only the final summary is quoted. Throughout, `rarities` maps the stem of
each word in the task to its weight.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from memorytalk.base.outline import Section
from memorytalk.base.text import tokens_in
from memorytalk.base.values.sources import Source
from memorytalk.knowledge.recall.excerpts import best_excerpt, opening
from memorytalk.knowledge.recall.stems import stem, stems_in
from memorytalk.knowledge.recall.subjects import subject_of

PERSON, AGENT = "Person: ", "Agent: "
# A quotation has these budgets: for one prompt, for all the person's prompts together, and for the agent's reply.
_PROMPT_TOKENS, _PERSON_TOKENS, _AGENT_TOKENS = 110, 240, 130
# A prompt with fewer subject words than this is taken to be an answer or a correction, and not a new subject.
_NEW_SUBJECT = 4
# Two texts are on the same matter if about this fraction of one's subject words occurs in the other.
_SAME_MATTER = 0.3
# An exchange is a good match if it has this fraction of the best score.
_GOOD_MATCH = 0.7
_CORRECTION = re.compile(r"(?i)(no|nope|not|wrong|actually|wait|but|instead)\b|不对|不是|不行|错了|等等|其实|改成")


@dataclass(frozen=True, kw_only=True)
class ConversationText(Source):
    """This source is a conversation, with one line for each prompt or reply."""

    # For each exchange, this has the id and the time of its first round (stored message).
    starts: Sequence[tuple[int, str]]


@dataclass
class PromptAndReplies:
    """This is one exchange: what the person asked, and the agent's replies."""

    asked: str
    # This is the id of the round (stored message) that begins the exchange.
    round: int = 0
    time: str = ""
    replies: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([self.asked, *self.replies])

    @property
    def lines(self) -> list[str]:
        prompt = [PERSON + self.asked] if self.asked else []
        return prompt + [AGENT + reply for reply in self.replies]


def matter_in(exchanges: Sequence[PromptAndReplies], rarities: Mapping[str, float]) -> list[PromptAndReplies]:
    """Return the exchange that matches best, and those after it that go on about the same thing."""

    def score(exchange: PromptAndReplies) -> float:
        return sum(rarities[each] for text in (exchange.asked, exchange.text) for each in stems_in(text, rarities))

    scores = list(map(score, exchanges))
    # The first good match is where the matter was raised.
    start = next(at for at, each in enumerate(scores) if each >= _GOOD_MATCH * max(scores))
    matter = [exchanges[start]]

    def continues_matter(exchange: PromptAndReplies) -> bool:
        subject = set(map(stem, subject_of(exchange.asked)))
        so_far = " ".join(each.text for each in matter[:1] + matter[-3:])
        shared = stems_in(so_far, subject) | (subject & rarities.keys())
        return len(subject) < _NEW_SUBJECT or len(shared) >= max(1, len(subject) // 8)

    # Append one at a time, because `continues_matter` reads the exchanges that were added so far.
    for exchange in takewhile(continues_matter, exchanges[start + 1 :]):
        matter.append(exchange)
    return matter


def core_of(matter: list[PromptAndReplies], asked_about: Collection[str]) -> list[PromptAndReplies]:
    """Return a matter's core, which is the matter without any last exchanges that may be about something else.

    When a newer rule covers the matter, the core is silenced, which means that it is no longer given to agents. This
    test is stricter than that of `matter_in`, because quoting an unrelated exchange costs little, but silencing one
    does harm. `asked_about` has the stems of the current prompt's subject.
    """

    def belongs(at: int) -> bool:
        subject = set(map(stem, subject_of(matter[at].asked)))
        shared = stems_in(" ".join(each.text for each in matter[:at]), subject)
        is_reply = len(subject) < 2 or _CORRECTION.match(matter[at].asked) is not None
        return is_reply or len(shared) > _SAME_MATTER * len(subject) or len(stems_in(matter[at].text, asked_about)) > 1

    return matter[: max(filter(belongs, range(1, len(matter))), default=0) + 1]


def are_about_the_same(one: list[PromptAndReplies], other: list[PromptAndReplies]) -> bool:
    """Return whether two matters share a subject: a fair part of each one's prompts comes up in the other."""
    subjects = [set(map(stem, subject_of(" ".join(each.asked for each in matter)))) for matter in (one, other)]
    # The texts are in the opposite order, so that each matter's subject is looked for in the other's text.
    texts = [" ".join(each.text for each in matter) for matter in (other, one)]
    shared_count = sum(map(len, map(stems_in, texts, subjects)))
    total_count = sum(map(len, subjects))
    return total_count > 0 and shared_count >= _SAME_MATTER * total_count


def quotation(matter: list[PromptAndReplies], rarities: Mapping[str, float]) -> str:
    """Quote as many of the person's prompts as fit, and the agent's last reply on the matter."""
    prompts = [_fitted(each.asked, rarities, _PROMPT_TOKENS) for each in matter]
    summary_at = max((at for at, each in enumerate(matter) if stems_in(" ".join(each.replies), rarities)), default=None)
    last = len(matter) - 1
    # If not all fit, prefer the prompt that matched and its correction, then others that match, then the latest.
    order = sorted(range(len(matter)), key=lambda at: (at > 1, not stems_in(prompts[at], rarities), -at))
    tokens_left, included = _PERSON_TOKENS, set[int]()
    for at in order:
        is_worth_quoting = subject_of(prompts[at]) or any(map(str.isdecimal, prompts[at])) or at == last
        if prompts[at] and is_worth_quoting and (tokens_in(prompts[at]) <= tokens_left or not included):
            tokens_left -= tokens_in(prompts[at])
            included.add(at)
    lines = []
    for at, exchange in enumerate(matter):
        if at in included:
            lines.append(PERSON + prompts[at])
        if exchange.replies and at == (last if summary_at is None else summary_at):
            lines.append(AGENT + _fitted(exchange.replies[-1], rarities, _AGENT_TOKENS))
    return "\n".join(lines)


def _fitted(text: str, rarities: Mapping[str, float], tokens: int) -> str:
    """Shorten a text to about `tokens`, to the sentences that match best or else to its opening."""
    return best_excerpt([Section(heading="", level=0, prose=[text])], rarities, tokens).text or opening([text], tokens)


def exchanges_in(conversation: str, starts: Sequence[tuple[int, str]]) -> list[PromptAndReplies]:
    """Split a conversation's text into exchanges, and give each its round and time from `starts`."""
    exchanges: list[PromptAndReplies] = []
    for line in conversation.splitlines():
        if line.startswith(PERSON) or not exchanges:
            exchanges.append(PromptAndReplies(line.removeprefix(PERSON) if line.startswith(PERSON) else ""))
        if line.startswith(AGENT):
            exchanges[-1].replies.append(line.removeprefix(AGENT))
    for exchange, start in zip(exchanges, starts, strict=False):
        exchange.round, exchange.time = start
    return exchanges
