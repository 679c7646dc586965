"""Whether a change adds what a card forbids. The hook, `check` and a merge all ask here."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache

from pathspec import GitIgnoreSpec

from memorytalk.base.git import Git
from memorytalk.base.patterns import Pattern
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import decode, printable
from memorytalk.base.values.rules import Breach, Rule
from memorytalk.errors import Invalid

_PROBE_CHARACTERS = 3000
_COMPARED_LINES, _COMPARED_CHARACTERS = 50, 500


@lru_cache(maxsize=4096)
def globs(*paths: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(paths)


def check_rule(paths: Sequence[str], forbid: Sequence[str]) -> None:
    try:
        globs(*paths)
    except (ValueError, re.error) as error:
        raise Invalid(Phrase("`paths` cannot be read: {}.", error), hint="Write each as in `.gitignore`.") from error
    for glob in (glob for glob in paths if "," in glob or glob.startswith(("./", "../"))):
        hint = 'Give each from the top of the repository, and several as a list: paths=["a/**", "*.py"].'
        raise Invalid(Phrase("The path {!r} would match no file.", glob), hint=hint)
    for pattern in map(Pattern, forbid):
        if "\n" in pattern.source or pattern.count_in(""):
            raise Invalid(
                Phrase("Pattern {!r} spans lines, or matches an empty one.", pattern.source), hint="Narrow it."
            )
        # Backtracking runs away on a long line that nearly matches.
        literal = re.sub(r"\\\w|[\\^$*+?{}()\[\]|]", "", pattern.source)[:40]
        for unit in {*literal, literal or "a", "a", "0", " ", "a "}:
            pattern.count_in(unit * (_PROBE_CHARACTERS // len(unit)) + "\0")


def rules_for(rules: Sequence[Rule], file: str) -> list[Rule]:
    return [rule for rule in rules if not rule.paths or globs(*rule.paths).match_file(file)]


def breaches(rules: Sequence[Rule], file: str, old: str, new: str) -> Iterator[Breach]:
    """A line that was there may be moved, indented or reworded, so long as it gains no match."""
    before, added = Counter(line.strip() for line in old.split("\n")), []
    for number, line in enumerate(new.split("\n"), 1):
        before[line.strip()] -= 1
        if before[line.strip()] < 0:
            added.append((number, line.removesuffix("\r")))
    gone = [line.removesuffix("\r") for line in old.split("\n") if before[line.strip()] > 0]
    for rule in rules_for(rules, file):
        for pattern in map(Pattern, rule.forbid):
            excused = [line for line in gone if pattern.count_in(line)][:_COMPARED_LINES]
            for number, line in added:
                if (count := pattern.count_in(line)) and not _is_reworded(line, count, pattern, excused):
                    yield Breach(file=printable(file), line=number, pattern=pattern.source, card=rule.card)


def _is_reworded(line: str, count: int, pattern: Pattern, excused: list[str]) -> bool:
    """Each removed line excuses one."""
    starts = {each[:_COMPARED_CHARACTERS]: each for each in excused if pattern.count_in(each) >= count}
    for start in get_close_matches(line[:_COMPARED_CHARACTERS], starts, n=1, cutoff=0.7):
        excused.remove(starts[start])
        return True
    return False


def breaches_since(git: Git, rules: Sequence[Rule], old: str, new: str | None = None) -> Iterator[Breach]:
    """Up to a commit, or else up to the working files. `git` stands at the top of the repository."""
    for was, file in _changed(git, old, new) if rules else ():
        path = git.folder / file
        if rules_for(rules, file) and (new or (path.is_file() and not path.is_symlink())):
            after = git.attempt("cat-file", "blob", f"{new}:{file}").stdout if new else path.read_bytes()
            before = git.attempt("cat-file", "blob", f"{old}:{was}").stdout
            yield from breaches(rules, file, decode(before) or "", decode(after) or "")


def _changed(git: Git, old: str, new: str | None) -> Iterator[tuple[str, str]]:
    """Each file's old name and its new one."""
    words = iter(
        git.entries("diff", "--name-status", "--find-renames", "--diff-filter=d", old, *filter(None, [new]), "--")
    )
    for status in words:
        was = next(words)
        yield was, next(words) if status[0] in "RC" else was
    if not new:
        yield from ((file, file) for file in git.entries("ls-files", "--others", "--exclude-standard"))
