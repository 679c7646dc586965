"""Find the commits of the metas that contain a text which is being erased.

History is never rewritten, so these commits are only reported.
"""

from collections.abc import Callable, Iterator

from memorytalk.base.text import decode
from memorytalk.base.values.erasure import TextCommit
from memorytalk.knowledge.metas.repository import Repository


def commits_containing(repository: Repository, hide: Callable[[str], str]) -> Iterator[TextCommit]:
    """Yield each commit whose message, file names or written files contain the text.

    `hide` masks the text in a string. It is used to detect the text, and to leave it out of the results.
    """

    def contains_text(text: str) -> bool:
        return hide(text) != text

    for commit in map(repository.describe, repository.since(None, repository.head.commit)):
        contents = {change.file: repository.git[change.new].read_raw() for change in commit.changes if change.new}
        files = [
            hide(file) for file, data in contents.items() if contains_text(file) or contains_text(decode(data) or "")
        ]
        if files or contains_text(str(commit.message)):
            yield TextCommit(sha=commit.sha, subject=hide(commit.message.subject), files=files)
