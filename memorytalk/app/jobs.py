"""List every job that the server runs in the background, with the signals and intervals that trigger it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from memorytalk.app.wiring import Workbench
from memorytalk.base.background import Job
from memorytalk.worklets.worktrees.branch_watcher import BranchWatcher
from memorytalk.works import tables


@contextmanager
def running_jobs(bench: Workbench) -> Iterator[None]:
    """Run the background jobs for the length of the block."""
    with ExitStack() as cleanup:
        for job in _jobs(bench):
            job.start()
            cleanup.callback(job.stop)
        # Callbacks run in reverse, so the embedding model is closed first and no job is left waiting for it.
        cleanup.callback(bench.embedder.close)
        yield


def _jobs(bench: Workbench) -> list[Job]:
    """Return the jobs. Each has a name, a function, and then the signals that trigger it.

    A job also runs once at the start, and `every` so many seconds. `Job` explains `rest` and `lag`.

    Many jobs only update derived data, such as an index, ahead of time. A reader would bring that data up to date
    itself, but would have to wait for that.
    """
    committed = bench.metas.repository.moved
    content_changes = (committed, bench.works.changed, bench.memories.changed)
    sources_emptied = bench.learner.emptied
    gather = bench.feed.gather
    detectors = bench.detectors
    works_db = bench.stores.databases["works"]
    branches = BranchWatcher(works_db)
    copy_reported = works_db.signal_on_write(tables.reported_copies)
    agent_activity = (bench.states.hook_fired, bench.conversations.ran_command, branches.moved)
    return [
        Job("routing", bench.router.catch_up, committed, lag=0.1),
        Job(
            "indexing",
            bench.documents.catch_up,
            *content_changes,
            bench.trace.changed,
            bench.index.emptied,
            rest=1,
            lag=0.1,
        ),
        Job("embedding", bench.vectors.catch_up, *content_changes, bench.embedder.changed, bench.index.emptied, rest=0),
        Job("merging", bench.documents.merge_segments, *content_changes, rest=10, lag=5, every=60),
        Job("purging", bench.documents.purge, bench.memories.changed, rest=50, lag=3, every=300),
        Job("git index", bench.metas.checkout.refresh_git_index, committed, rest=30, lag=0.5),
        Job("sync", bench.sync.on_interval, rest=0, every=bench.sync.every_seconds or None),
        Job("repacking", bench.metas.repository.repack, committed, lag=60),
        Job("vectors in memory", bench.vectors.follow_model, rest=0, every=5),
        Job("documents' vectors in memory", bench.source_vectors.follow_model, rest=0, every=5),
        Job("watching", bench.watcher.poll, bench.states.hook_fired, every=1),
        Job("transcripts", bench.conversations.read_backlog, bench.conversations.fell_behind, rest=0),
        Job("mending the trace", bench.works.spans.mend, bench.works.spans.postponed),
        Job("retention", bench.retention.step, bench.retention.unfinished, every=600),
        Job("expiry", bench.memories.erase_expired, every=5),
        Job("embedding model", bench.embedder.maintain, every=10),
        Job("anchors", bench.anchors.check, committed, branches.moved, copy_reported, lag=0.1, every=60),
        Job("corrections", bench.corrections.catch_up, committed, bench.anchors.changed, lag=0.1),
        Job("overtaken instructions", bench.precedence.recover),
        Job("moved cards", bench.memory_actions.follow_moved_cards, committed, lag=0.5),
        Job("repositories", bench.learner.follow_repositories, bench.projects.changed, sources_emptied, every=300),
        Job("new commits", bench.learner.follow_repositories, branches.moved, bench.choices.changed, lag=10),
        Job("removed code", bench.removed_code.catch_up, bench.learner.learned, rest=1, lag=1),
        Job("origin files", bench.learner.follow_origin, committed, sources_emptied, rest=10, lag=1),
        Job(
            "conversations",
            bench.learner.follow_conversations,
            bench.trace.changed,
            bench.choices.changed,
            sources_emptied,
            rest=10,
            lag=3,
            every=300,
        ),
        Job("documents' vectors", bench.source_vectors.catch_up, bench.learner.learned, bench.embedder.changed, lag=1),
        Job("saved chats", bench.chat_indexer.catch_up, bench.chats.changed, sources_emptied, lag=1),
        Job("quotes", bench.claims.check_open, bench.trace.changed, lag=0.2, every=30),
        Job("disputed instructions", bench.replacements.follow_issues, committed, bench.memories.changed, lag=0.1),
        Job("notes", bench.capture.take_notes, bench.trace.changed, every=5),
        Job("extraction", bench.capture.extract, bench.trace.changed, rest=0, every=5),
        Job("spawning", bench.spawner.start_ready, bench.works.changed, bench.hosts.changed, bench.runs.changed),
        Job("branches", branches.poll, every=2),
        Job("landed changes", bench.worktrees.refresh_all, *agent_activity, rest=100, lag=2, every=300),
        Job("pull requests", bench.publisher.follow, every=bench.settings.number("PULL_REQUEST_SECONDS", 60, least=1)),
        Job("blocked agents", bench.notices.watch_agents, every=3),
        Job("notifying", bench.endpoints.catch_up, every=2),
        Job("hosts", bench.host_watcher.assign, bench.hosts.changed),
        Job("record changes", partial(gather, *detectors.records), detectors.stirred, rest=1, every=1),
        Job("state changes", partial(gather, detectors.states), bench.states.hook_fired, rest=1, every=1),
        Job("index changes", partial(gather, detectors.index), bench.embedder.changed, every=2),
    ]
