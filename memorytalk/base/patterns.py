"""Run the regular expressions that users write in layers and rules, with a time limit.

A layer defines a type of object, with patterns for its file names. A rule has patterns that new code must not match.
"""

import math
import re
from functools import cached_property

import regex

from memorytalk.base.phrases import Phrase, cause_of
from memorytalk.errors import Invalid


class Pattern:
    """Wrap a user's regular expression. A match that backtracks for too long raises `Invalid`."""

    _SECONDS = 0.25
    # The compiler expands a repeat such as `a{1000}` into copies, so the product of a pattern's counts is limited.
    _MOST_REPEATS = 100_000

    def __init__(self, source: str) -> None:
        self.source = source
        # This is set once `matches` has timed out. Later calls then fail at once.
        self.runs_away = False
        try:
            if math.prod(int(count) or 1 for count in re.findall(r"\{(\d+)", source)) > self._MOST_REPEATS:
                raise ValueError(Phrase("pattern.too_many_repeats", "its repeat counts are too large"))
            self._compiled = regex.compile(source)
        except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
            raise Invalid(
                Phrase("pattern.unusable", "pattern {!r} is not usable: {}", source, cause_of(error)),
                hint="Mend the pattern.",
            ) from error

    @cached_property
    def fixed(self) -> bool:
        """Tell whether the pattern matches just one literal name. A bare dot counts as a dot, as in `readme.md`."""
        return not re.search(r"[*+?|(\[{]|\\\w", re.sub(r"\\\W", "", self.source))

    @property
    def example(self) -> str:
        """Show the pattern as a template: `^positions/(?P<name>[^/]+)\\.md$` gives `positions/{name}.md`."""
        named = re.sub(r"\(\?P<(\w+)>.*\)", r"{\1}", self.source.removeprefix("^").removesuffix("$"))
        return re.sub(r"\\(.)", r"\1", named)

    def matches(self, text: str) -> bool:
        if not self.runs_away:
            try:
                # The timeout counts the whole process's time, so `concurrent=False` stops other threads meanwhile.
                return self._compiled.fullmatch(text, concurrent=False, timeout=self._SECONDS) is not None
            except TimeoutError:
                self.runs_away = True
        raise Invalid(
            Phrase("pattern.too_slow", "Pattern {!r} takes too long to match.", self.source),
            hint="Simplify it in the layer's file.",
        )

    def may_match_a_line_of(self, text: str) -> bool:
        """Tell in one quick search whether any line might match. False is certain, but True is not."""
        if self._across_lines is None:
            return True
        try:
            return self._across_lines.search(text, concurrent=False, timeout=self._SECONDS) is not None
        except TimeoutError:
            self._across_lines = None
            return True

    @cached_property
    def _across_lines(self) -> "regex.Pattern[str] | None":
        """Compile the pattern to search many lines at once.

        Return None if a neighbouring line could spoil a match, as with a lookaround, a flag or a possessive repeat.
        """
        is_affected = re.search(r"\((?:\?(?!:|i\))|\*)|\\[ABGZz]|[*+?}]\+", self.source)
        return None if is_affected else regex.compile(self.source, regex.MULTILINE)

    def count_in(self, text: str) -> int:
        try:
            return len(self._compiled.findall(text, concurrent=False, timeout=self._SECONDS))
        except TimeoutError:
            hint = "Simplify it: a repeat within a repeat, or several open-ended ones, are the usual cause."
            raise Invalid(
                Phrase("pattern.too_slow", "Pattern {!r} takes too long to match.", self.source), hint=hint
            ) from None
