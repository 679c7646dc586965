"""Have a language model extract memories from the backlog, within a daily token budget, and back off when it fails.

The backlog is a list of stretches, each a range of one conversation's unread messages (rounds). One request to the
model covers a window, which is the first part of a stretch.
"""

import logging
import time
from dataclasses import replace

from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import PREFIX, Settings
from memorytalk.base.sql import Database
from memorytalk.base.values.capture import ExtractionInfo
from memorytalk.errors import MemoryTalkError, ModelFailure, NoModel
from memorytalk.knowledge.capture import model_request
from memorytalk.knowledge.capture.backlog import Backlog, Stretch
from memorytalk.knowledge.capture.knowledge import Knowledge
from memorytalk.knowledge.capture.saver import Saver
from memorytalk.knowledge.capture.speech import Speech, Utterance
from memorytalk.knowledge.capture.token_usage import spend, spent_today
from memorytalk.llm.choice import choose
from memorytalk.llm.model import Model

log = logging.getLogger(__name__)

JOB = "extraction"
# After a failure, all extraction pauses for at most this many seconds.
_LONGEST_WAIT = 300
# A stretch that has failed repeatedly is set aside, and is retried by itself after at most this many seconds.
_LONGEST_WAIT_ASIDE = 6 * 3600
_BYTES_PER_TOKEN = 3


class _OverBudget(Exception):
    """The next request would exceed today's token budget."""


class Extraction:
    def __init__(self, settings: Settings, db: Database, speech: Speech, knowledge: Knowledge, saver: Saver) -> None:
        self._settings, self._db, self._speech, self._knowledge, self._saver = settings, db, speech, knowledge, saver
        self._daily_tokens = settings.daily_tokens
        self._backlog = Backlog(JOB, db, speech)
        self._failure: MemoryTalkError | None = None
        self._failures_in_a_row = 0
        self._resume_at = 0.0
        # This has the retry time of each stretch that is set aside, by its first round.
        self._retry_at: dict[int, float] = {}
        # This is the day on which the budget last ran out.
        self._capped_on: str | None = None

    def catch_up(self) -> None:
        while stretch := self._next():
            utterances = self._speech.between(
                stretch.conversation, stretch.first, stretch.last, limit=model_request.WINDOW_ROUNDS
            )
            if not (window := model_request.window_of(utterances)):
                self._backlog.advance(stretch, read_to=stretch.last)
                continue
            try:
                self._read(stretch, window, utterances)
            except _OverBudget:
                self._capped_on = spent_today(self._db).day
            except MemoryTalkError as error:
                self._back_off(stretch, window, error)
            # Back off after our own bugs too, or the same window would be paid for every few seconds.
            except Exception as error:
                cause = f"Extraction failed with {type(error).__name__}."
                self._back_off(stretch, window, MemoryTalkError(cause, hint="See `memory.talk server logs`."))
                raise

    def info(self) -> ExtractionInfo:
        spent = spent_today(self._db)
        waiting = self._backlog.waiting()
        failure = self._failure
        info = ExtractionInfo(
            state="on",
            waiting=len(waiting),
            daily_tokens=self._daily_tokens,
            tokens=spent.tokens,
            calls=spent.calls,
            failed_calls=spent.failed_calls,
        )
        try:
            choice = choose(self._settings)
        except NoModel as error:
            return replace(info, state="stalled", cause=error.message, hint=error.hint)
        info = replace(info, provider=choice.provider, model=choice.model or choice.provider)
        if failure and any(stretch.failures for stretch in waiting):
            return replace(info, state="stalled", cause=failure.message, hint=failure.hint)
        if self._capped_on == spent.day:
            hint = Phrase("model.capped_hint", "To go on today, raise {}LLM_DAILY_TOKENS and restart.", PREFIX)
            return replace(info, state="capped", hint=hint)
        return info

    def _next(self) -> Stretch | None:
        due = self._backlog.due()
        now = time.monotonic()
        if not due or now < self._resume_at or self._capped_on == spent_today(self._db).day:
            return None
        return next((stretch for stretch in due if self._retry_at.get(stretch.first, 0) <= now), None)

    def _read(self, stretch: Stretch, window: list[Utterance], utterances: list[Utterance]) -> None:
        """Ask the model about one window of utterances, and store the memories that it finds."""
        related_items = self._knowledge.nearest("\n".join(utterance.text for utterance in window), window[0])
        answer = self._ask(model_request.material(window, related_items))
        findings = self._saver.without_echoes(model_request.findings_in(answer, window, related_items))
        with self._db.write():
            # If any text was erased meanwhile, store nothing, so that the window is read again without it.
            if self._speech.are_unchanged(utterances):
                self._saver.save(findings)
                self._backlog.advance(stretch, read_to=window[-1].id)
        self._failures_in_a_row = 0
        self._retry_at.pop(stretch.first, None)

    def _ask(self, material: str) -> dict[str, object]:
        instructions = model_request.instructions(self._settings.home.path / "prompts" / "extract.md")
        estimated_tokens = len((instructions + material).encode()) // _BYTES_PER_TOKEN
        if spent_today(self._db).tokens + estimated_tokens > self._daily_tokens:
            raise _OverBudget
        model = Model(self._settings)
        try:
            answer = model.json(instructions, material, model_request.ASKED_FOR, accept=model_request.ACCEPTED)
        except ModelFailure:
            spend(self._db, model.tokens, failed=True)
            raise
        spend(self._db, answer.tokens or estimated_tokens, failed=False)  # Some local servers report no usage.
        return answer.value

    def _back_off(self, stretch: Stretch, window: list[Utterance], error: MemoryTalkError) -> None:
        log.warning("Extraction will be tried again: %s", error.message)
        self._failure = error
        self._backlog.fail(stretch, tried_to=window[-1].id)
        if stretch.is_set_aside:
            self._retry_at[stretch.first] = _retry_time(stretch.failures + 1, _LONGEST_WAIT_ASIDE)
        else:
            self._failures_in_a_row += 1
            self._resume_at = _retry_time(self._failures_in_a_row, _LONGEST_WAIT)


def _retry_time(failures: int, longest: int) -> float:
    """Return the time of the next attempt, with exponential backoff."""
    return time.monotonic() + min(1 << failures, longest)
