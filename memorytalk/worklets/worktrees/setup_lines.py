"""Define the lines that a worktree's set-up writes into its output, before the project's own command runs.

The output is stored as plain English. `start_sentence` registers each line, so that it can be recognized there later
and translated for the web page.
"""

from memorytalk.base.git import and_more
from memorytalk.base.phrases import Phrase
from memorytalk.base.stored_phrases import start_sentence, with_phrase


@start_sentence
def not_fetched(remote: str, base: str) -> Phrase:
    return Phrase("setup.not_fetched", "{} could not be fetched, so {} may be behind it.", remote, base)


@start_sentence
def one_behind(base: str, remote: str) -> Phrase:
    return Phrase("setup.one_behind", "{} is behind {} by 1 commit. Pull it, and merge it in here.", base, remote)


@start_sentence
def behind(base: str, remote: str, count: str) -> Phrase:
    return Phrase("setup.behind", "{} is behind {} by {} commits. Pull it, and merge it in here.", base, remote, count)


@start_sentence
def took_changes(work: str) -> Phrase:
    return Phrase("setup.took_changes", "Took the changes of {}", work)


@start_sentence
def conflict(work: str, files: str) -> Phrase:
    return Phrase(
        "worktree.dependency_conflict",
        "The changes of {} conflict with those that this work already has, in {}.",
        work,
        with_phrase(files, and_more),
    )


@start_sentence
def merge_by_hand(folder: str, commit: str) -> Phrase:
    return Phrase("setup.merge_by_hand", "In {}: `git merge {}`, resolve, and commit.", folder, commit)


@start_sentence
def copied(files: str) -> Phrase:
    return Phrase("setup.copied", "Copied {}", with_phrase(files, and_more))


@start_sentence
def broken_links(source: str, links: str) -> Phrase:
    return Phrase(
        "setup.broken_links", "These links lead nowhere, as they do in {}: {}", source, with_phrase(links, and_more)
    )
