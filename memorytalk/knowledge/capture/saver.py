"""Decide which extracted findings become memories, which only repeat a memory, and which replace or contradict one.

A finding is a memory that a language model proposed after reading a window of a conversation's messages (utterances).
"""

from memorytalk.base.prompts import requests_in
from memorytalk.base.text_comparison import adds_nothing, gist, quotes, sentences
from memorytalk.base.values.memories import Memory
from memorytalk.knowledge.capture.knowledge import Knowledge, Known, current
from memorytalk.knowledge.capture.model_request import ExtractedMemory
from memorytalk.knowledge.capture.speech import Utterance
from memorytalk.knowledge.memories.store import Memories

# A sentence needs this many significant words before sharing it counts as repeating it.
_DISTINCTIVE_WORDS = 4


class Saver:
    def __init__(self, memories: Memories, knowledge: Knowledge) -> None:
        self._memories, self._knowledge = memories, knowledge

    def without_echoes(self, findings: list[ExtractedMemory]) -> list[ExtractedMemory]:
        """Drop findings that repeat a card, or in which an agent repeats what it was given.

        This runs searches, so call it outside a transaction.
        """
        memories = self._knowledge.memories(findings[0].utterance) if findings else []
        return [finding for finding in findings if not self._is_echo(finding, memories)]

    def save(self, findings: list[ExtractedMemory]) -> None:
        """Store the findings of one window as memories that await review, unless they repeat an existing memory."""
        memories = current(self._knowledge.memories(findings[0].utterance), findings[0].utterance) if findings else []
        for finding in findings:
            utterance = finding.utterance
            memory = None
            if requested_quotes := [quote for _, quote in _requests(utterance) if _overlap(quote, finding.quote)]:
                # The person asked to have this remembered, so it is already stored in their own words. All that the
                # model's finding adds is which older item it overturns.
                memory = next((each for each in memories if each.quote in requested_quotes), None)
            elif repeated_memory := _repeated(finding.content, memories) or _repeated_according_to_model(finding):
                self._memories.mark_recalled([repeated_memory.id])
            else:
                tags = [finding.kind] if finding.kind else []
                draft = utterance.draft(finding.content, quote=finding.quote, tags=tags, review="pending")
                memory = self._memories.add(draft, by=utterance.actor)
                memories.append(memory)
            if memory and finding.overturns:
                self._overturn(finding.overturns, memory, utterance)

    def _is_echo(self, finding: ExtractedMemory, memories: list[Memory]) -> bool:
        """Return whether a finding repeats a card or, if an agent said it, any card, issue or memory."""
        if finding.repeats and finding.repeats.card and _is_about(finding.content, finding.repeats):
            return True
        if any(
            adds_nothing(finding.content, card.text)
            for card in self._knowledge.cards(finding.content, finding.utterance)
        ):
            return True
        if finding.utterance.role == "human":
            return False
        # Compare with every project's cards and issues, since the agent may have searched.
        meta_texts = [meta.text for layer in ("card", "issue") for meta in self._knowledge.metas(finding.quote, layer)]
        return any(_only_repeats(finding, text) for text in meta_texts + [memory.content for memory in memories])

    def _overturn(self, known: Known, new: Memory, utterance: Utterance) -> None:
        """Mark a new memory as contradicting a card, or retire the older memory that it replaces."""
        if not _is_about(f"{new.content}\n{new.quote}", known):
            return
        if known.card:
            self._memories.mark(new.id, contradicts=known.card, review="pending")
        elif (old := known.memory) and (old.shared, old.namespace) == (new.shared, new.namespace):
            is_older = int(old.round or 0) < int(new.round or 0)  # Rounds that failed earlier are read out of order.
            # Only its own speaker can take back an instruction.
            if is_older and (not old.is_instruction or (utterance.role, utterance.user) == ("human", old.owner)):
                self._memories.mark(old.id, replaced_by=new.id)


def _requests(utterance: Utterance) -> list[tuple[str, str]]:
    """Return the person's requests to remember something, each as its content and the words that asked for it."""
    return requests_in(utterance.text) if utterance.role == "human" else []


def _overlap(one: str, other: str) -> bool:
    return quotes(one, other) or quotes(other, one)


def _repeated(content: str, memories: list[Memory]) -> Memory | None:
    return next((memory for memory in memories if adds_nothing(content, memory.content)), None)


def _repeated_according_to_model(finding: ExtractedMemory) -> Memory | None:
    return finding.repeats.memory if finding.repeats and _is_about(finding.content, finding.repeats) else None


def _is_about(text: str, known: Known) -> bool:
    """Return whether a text shares a significant word with a known item.

    This checks the model's claim that the two are related, because a small model will relate a finding to any item that
    it was shown.
    """
    long_words = {word for word in gist(text) if len(word) > 3 or not word.isascii()}
    return not long_words.isdisjoint(gist(f"{known.id} {known.text}"))


def _only_repeats(finding: ExtractedMemory, known_text: str) -> bool:
    """Return whether a finding's quote only repeats a known text.

    That is so if the quote adds nothing to the text. It is also so if the quote contains a whole sentence of the text,
    unless the finding overturns something: an agent may cite what it was given in order to disagree with it.
    """
    if quotes(finding.quote, known_text) or adds_nothing(finding.quote, known_text):
        return True
    distinctive = (sentence for sentence in sentences(known_text) if len(gist(sentence)) >= _DISTINCTIVE_WORDS)
    return not finding.overturns and any(adds_nothing(sentence, finding.quote) for sentence in distinctive)
