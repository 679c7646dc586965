"""Cards, prompts and edits, taken from real repositories so that nobody has tuned to them."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from memorytalk.base.git import Git
from memorytalk.base.history.commits import PLAIN_DIFF
from memorytalk.base.masking import mask

_CHINESE = re.compile("[一-鿿]")
# Three words in a row, since the peer looks for a query exactly as it is written.
_PHRASE = re.compile(r"\b[a-z]{3,} [a-z]{3,} [a-z]{6,}\b|[一-鿿]{6}")
_NARROW_WORDS, _WORDS_IN_A_CARD = 100, 40
_EDITS = 40


def paragraphs_of(repositories: Sequence[Path], count: int) -> list[str]:
    """Pick different paragraphs of documents and commit messages. Up to a third are Chinese."""
    found: set[str] = set()
    for git in map(Git, repositories):
        documents = git.attempt("grep", "-hI", "", "HEAD", "--", "*.md").stdout
        messages = git.output("log", "--max-count=5000", "--format=%b%n")
        text = (documents + messages).decode(errors="replace")
        found |= {" ".join(paragraph.split()) for paragraph in text.split("\n\n")}
    prose = sorted(filter(_is_prose, found))
    random.Random(1).shuffle(prose)
    chinese = list(islice(filter(_CHINESE.search, prose), count // 3))
    english = (text for text in prose if not _CHINESE.search(text))
    chosen = list(islice((text for text in (*chinese, *english) if mask(text) == text), count))
    if len(chosen) < count:
        raise SystemExit(f"The repositories have {len(chosen):,} paragraphs, and {count:,} are needed. Name more.")
    random.Random(2).shuffle(chosen)
    return chosen


def _is_prose(text: str) -> bool:
    size = len(text.encode())
    return text[:1].isalpha() and size < 900 and size > (70 if _CHINESE.search(text) else 200) and bool(phrase_in(text))


def with_narrow_vocabulary(paragraphs: Sequence[str]) -> list[str]:
    """Rewrite each paragraph in the hundred commonest words of its language, so that all resemble each other."""
    whole, pick = " ".join(paragraphs), random.Random(3)
    english, chinese = (
        [word for word, _ in Counter(re.findall(pattern, whole)).most_common(_NARROW_WORDS)]
        for pattern in (r"\b[a-z]{6,}\b", "[一-鿿]{2}")
    )
    languages = (("", chinese) if _CHINESE.search(text) else (" ", english) for text in paragraphs)
    return [joint.join(pick.choices(words, k=_WORDS_IN_A_CARD)) for joint, words in languages]


def phrase_in(text: str) -> str:
    return match.group() if (match := _PHRASE.search(text)) else ""


def subjects_of(git: Git) -> list[str]:
    return git.run("log", "--no-merges", "--max-count=2000", "--format=%s").splitlines()


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    old: str
    new: str


def edits_of(git: Git) -> list[Edit]:
    """Return edits that each reverse the first hunk of a recent commit, in different files."""
    return list(islice(_reversed_hunks(git), _EDITS))


def _reversed_hunks(git: Git) -> Iterator[Edit]:
    seen = set()
    for commit in git.run("rev-list", "--no-merges", "--max-count=2000", "HEAD").split():
        for change in git.changes(commit)[:1]:
            if change.status != "M" or change.path in seen or not (file := git.folder / change.path).is_file():
                continue
            patch = git.run("diff", *PLAIN_DIFF, change.old, change.new).partition("\n@@")[2].split("\n")[1:]
            lines = list(takewhile(lambda line: not line.startswith("@@"), patch))
            old, new = ("\n".join(line[1:] for line in lines if line[:1] in (" ", sign)) for sign in "+-")
            if old and old in (text := file.read_text(errors="replace")):
                seen.add(change.path)
                yield Edit(change.path, text[: text.index(old) + len(old) // 2].count("\n") + 1, old, new)
