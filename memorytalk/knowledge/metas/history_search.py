"""Which commits hold a text. Git cannot forget, so they are only named."""

from collections.abc import Callable, Iterator

from memorytalk.base.text import decode
from memorytalk.base.values.erasure import TextCommit
from memorytalk.knowledge.metas.repository import Repository


def commits_holding(repository: Repository, hide: Callable[[str], str]) -> Iterator[TextCommit]:
    """`hide` takes the text out of another, so that the answer does not repeat it."""

    def holds(text: str) -> bool:
        return hide(text) != text

    for commit in map(repository.describe, repository.since(None, repository.head.commit)):
        written = {change.file: repository.git[change.new].read_raw() for change in commit.changes if change.new}
        files = [hide(file) for file, data in written.items() if holds(file) or holds(decode(data) or "")]
        if files or holds(str(commit.message)):
            yield TextCommit(sha=commit.sha, subject=hide(commit.message.subject), files=files)
