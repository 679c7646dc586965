"""Send a remote server what it cannot read from a laptop's clone: documents, commit messages and anchored files.

A project's documents and commit messages are called its sources, and they are sent in batches called steps. An anchor
is a file that a card (a statement that the team has agreed on) depends on. The card becomes stale when the file
changes.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from memorytalk.base.default_branch import DefaultBranch
from memorytalk.base.repositories import identify_for_server, top_of
from memorytalk.base.sources.repository import Clone
from memorytalk.base.values.laptops import ReadPosition
from memorytalk.base.values.sources import Source, Step
from memorytalk.base.working_copy import WorkingCopy
from memorytalk.client.connection import Connection
from memorytalk.errors import Invalid

_REQUEST_CHARACTERS = 1_000_000
_SOURCES_PER_REPORT = 1000  # Progress is reported each time that this many more sources have been sent.
_BEHIND = "Nothing was sent: the server has a newer commit than this clone. Run `git fetch` first."
_NOTHING_PUSHED = "Nothing was sent: the default branch has no commit that was pushed. Push or fetch it first."


def send_sources(api: Connection, directory: Path, report: Callable[[str], None]) -> str:
    """Send the sources from the default branch's pushed commits, and return the project's name.

    Nothing is sent if the server has already seen a newer commit than this clone has.
    """
    api.repository = identify_for_server(directory, api.home.path) if directory.is_dir() else None
    if api.repository is None:
        raise Invalid(f"{directory} is not in a git repository on this machine.", hint="Name a clone.")
    position = api.get(ReadPosition, "/sources/reading")
    if not position.is_wanted:
        return position.project
    # Run git in the clone's top folder, since its settings can make it list paths relative to the current folder.
    branch = DefaultBranch(top_of(directory) or directory, pushed_only=True)
    if not branch.has_reached(position.tip):
        report(_BEHIND if branch.commit else _NOTHING_PUSHED)
        return position.project
    sent_count = 0
    for step in Clone(position.project, branch).steps(position.commit, position.exclude):
        for part in _parts(step):
            api.send(object, "POST", "/sources/steps", step=asdict(part))
        reports_before = sent_count // _SOURCES_PER_REPORT
        sent_count += len(step.sources)
        if sent_count // _SOURCES_PER_REPORT > reports_before:
            report(f"{sent_count:,} documents and commits so far")
    return position.project


def report_anchors(api: Connection, directory: Path, also: Iterable[str] = ()) -> None:
    """Send the state of the files that cards are anchored to. `also` adds the anchors of a card about to be written."""
    if working_copy := WorkingCopy.open(directory, upwards=True):
        new_anchors = (posixpath.normpath(each.strip()).removeprefix(f"{working_copy.folder}/") for each in also)
        files = api.get(list[str], "/capture/anchors")
        files += [each for each in new_anchors if not each.startswith(("/", ".."))]
        if files:
            # Leave out a file that a symbolic link or `..` puts outside the clone.
            files_in_clone = [
                each
                for each in files
                if (working_copy.folder / each).parent.resolve().is_relative_to(working_copy.folder)
            ]
            api.send(object, "POST", "/capture/anchors", report=asdict(working_copy.report(files_in_clone)))


def _parts(step: Step) -> Iterator[Step]:
    """Split a step into several that each fit in one request. Only the last has the fields other than `sources`."""
    batch, batch_characters = list[Source](), 0
    for source in step.sources:
        source_characters = len(source.text) + sum(map(len, source.files))
        if batch and batch_characters + source_characters > _REQUEST_CHARACTERS:
            yield Step(sources=batch)
            batch, batch_characters = [], 0
        batch.append(source)
        batch_characters += source_characters
    yield replace(step, sources=batch)
