"""Check whether a change adds code that a card's rule forbids. The hook, `check` and merges all use this.

A card is a statement that the team has agreed on. Its rule has regular expressions that new lines must not match, and a
breach is an added line that matches one of them.
"""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import IO

from pathspec import GitIgnoreSpec

from memorytalk.base.git import Git
from memorytalk.base.large_text import chunks_of_text
from memorytalk.base.patterns import Pattern
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import decode, printable
from memorytalk.base.values.rules import Breach, Rule
from memorytalk.errors import Invalid

# The length of the lines on which a new pattern's speed is tested.
_PROBE_CHARACTERS = 3000
# To tell whether a line was only reworded, its start is compared with the starts of this many removed lines.
_COMPARED_LINES, _COMPARED_CHARACTERS = 50, 500
_BATCH_LINES = 500
# A file larger than this counts as large, and is read in chunks.
_WHOLE_BYTES = 1_000_000
_MAX_BREACHES_PER_LARGE_FILE = 1000


@lru_cache(maxsize=4096)
def globs(*paths: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(paths)


def check_rule(paths: Sequence[str], forbid: Sequence[str]) -> None:
    """Raise `Invalid` if a rule's globs or patterns are malformed, match an empty line, or are too slow."""
    try:
        globs(*paths)
    except (ValueError, re.error) as error:
        raise Invalid(
            Phrase("rule.paths_unreadable", "`paths` cannot be read: {}.", error), hint="Write each as in `.gitignore`."
        ) from error
    if glob := next((glob for glob in paths if "," in glob or glob.startswith(("./", "../"))), None):
        hint = 'Give each from the top of the repository, and several as a list: paths=["a/**", "*.py"].'
        raise Invalid(Phrase("rule.path_matches_nothing", "The path {!r} would match no file.", glob), hint=hint)
    for pattern in map(Pattern, forbid):
        if "\n" in pattern.source or pattern.count_in(""):
            raise Invalid(
                Phrase(
                    "rule.pattern_not_one_line", "Pattern {!r} spans lines, or matches an empty one.", pattern.source
                ),
                hint="Narrow it.",
            )
        # Backtracking is worst on a long line that nearly matches, so try some of those. The counts are not needed:
        # `count_in` raises `Invalid` if it times out.
        literal = re.sub(r"\\\w|[\\^$*+?{}()\[\]|]", "", pattern.source)[:40]
        for unit in {*literal, literal or "a", "a", "0", " ", "a "}:
            pattern.count_in(unit * (_PROBE_CHARACTERS // len(unit)) + "\0")


def rules_for(rules: Sequence[Rule], file: str) -> list[Rule]:
    return [rule for rule in rules if not rule.paths or globs(*rule.paths).match_file(file)]


def breaches(rules: Sequence[Rule], file: str, old: str, new: str) -> Iterator[Breach]:
    """Yield each added line that breaks a rule, given a file's `old` and `new` text.

    An existing line may be moved, indented or reworded, as long as it gains no match.
    """
    # Pair each line of the new text with an equal line of the old text, ignoring order and indentation. New lines
    # without a partner were added, and old lines without a partner were removed.
    unmatched_old_lines = Counter(line.strip() for line in old.split("\n"))
    added_lines = []
    for number, line in enumerate(new.split("\n"), 1):
        unmatched_old_lines[line.strip()] -= 1
        if unmatched_old_lines[line.strip()] < 0:
            added_lines.append((number, line.removesuffix("\r")))
    removed_lines = [line.removesuffix("\r") for line in old.split("\n") if unmatched_old_lines[line.strip()] > 0]
    for rule in rules_for(rules, file):
        for pattern in map(Pattern, rule.forbid):
            removed_matches = list(islice(_matches_among(removed_lines, pattern), _COMPARED_LINES))
            for number, line in added_lines:
                if (count := pattern.count_in(line)) and not _is_reworded(line, count, pattern, removed_matches):
                    yield Breach(file=printable(file), line=number, pattern=pattern.source, card=rule.card)


def _matches_among(lines: list[str], pattern: Pattern) -> Iterator[str]:
    """Yield the lines that match.

    One search rules out a whole batch of lines, because testing each line of a large file would be too slow for a hook.
    """
    for start in range(0, len(lines), _BATCH_LINES):
        batch = lines[start : start + _BATCH_LINES]
        if pattern.may_match_a_line_of("\n".join(batch)):
            yield from filter(pattern.count_in, batch)


def _is_reworded(line: str, count: int, pattern: Pattern, removed_matches: list[str]) -> bool:
    """Tell whether an added line closely resembles a removed line.

    That line is then taken out of `removed_matches`, so that it excuses only one added line.
    """
    lines_by_start = {each[:_COMPARED_CHARACTERS]: each for each in removed_matches if pattern.count_in(each) >= count}
    if closest := get_close_matches(line[:_COMPARED_CHARACTERS], lines_by_start, n=1, cutoff=0.7):
        removed_matches.remove(lines_by_start[closest[0]])
        return True
    return False


def breaches_since(git: Git, rules: Sequence[Rule], old: str, new: str | None = None) -> Iterator[Breach]:
    """Yield the breaches added between commit `old` and commit `new`, or the working files if `new` is None.

    `git` must run at the top of the repository.
    """
    for old_path, file in git.paths_changed_since(old, new) if rules else ():
        path = git.folder / file
        # Skip a file that no rule covers. When checking the working files, also skip deleted files and symlinks.
        if not (applicable := rules_for(rules, file)) or not (new or (path.is_file() and not path.is_symlink())):
            continue
        with _blob(git, old, old_path) as before, _blob(git, new, file) if new else path.open("rb") as after:
            if max(os.fstat(each.fileno()).st_size for each in (before, after)) <= _WHOLE_BYTES:
                yield from breaches(applicable, file, decode(before.read()) or "", decode(after.read()) or "")
            else:
                yield from islice(
                    _breaches_in_large_file(applicable, file, before, after), _MAX_BREACHES_PER_LARGE_FILE
                )


@contextmanager
def _blob(git: Git, commit: str, file: str) -> Iterator[IO[bytes]]:
    """Open a file as it is in a commit. It is empty if the commit lacks it."""
    with tempfile.TemporaryFile() as copy:
        git.attempt("cat-file", "blob", f"{commit}:{file}", into=copy)
        copy.seek(0)
        yield copy


def _breaches_in_large_file(rules: Sequence[Rule], file: str, before: IO[bytes], after: IO[bytes]) -> Iterator[Breach]:
    """Compare only the lines that match a pattern, since no other line can be a breach or excuse one."""
    patterns = [Pattern(source) for rule in rules for source in rule.forbid]
    old_matching_text = "\n".join(line for _, line in _matching_lines(before, patterns))
    line_numbers, lines = [], []
    characters_left = len(old_matching_text) + _WHOLE_BYTES
    for number, line in _matching_lines(after, patterns):
        line_numbers.append(number)
        lines.append(line)
        # Stop once the matching text has grown by `_WHOLE_BYTES`, to limit memory use. Each old line excuses at most
        # one new line, so that much extra text almost certainly has breaches already. Later lines go unreported.
        if (characters_left := characters_left - len(line) - 1) < 0:
            break
    for breach in breaches(rules, file, old_matching_text, "\n".join(lines)):
        yield replace(breach, line=line_numbers[breach.line - 1])


def _matching_lines(file: IO[bytes], patterns: Sequence[Pattern]) -> Iterator[tuple[int, str]]:
    for first_line_number, chunk in chunks_of_text(file):
        text = chunk.replace("\r\n", "\n")
        likely_patterns = [pattern for pattern in patterns if pattern.may_match_a_line_of(text)]
        lines = text.split("\n") if likely_patterns else []
        if matching := {line for line in set(lines) for pattern in likely_patterns if pattern.count_in(line)}:
            yield from ((number, line) for number, line in enumerate(lines, first_line_number) if line in matching)
