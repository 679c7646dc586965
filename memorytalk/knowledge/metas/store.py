"""Read, write and remove the objects in the metas. `Metas.change` opens the transaction that a write goes through.

The metas are the team's knowledge, stored in git, and `stack` is their main branch. An object is one card, issue or
other entry, and its layer is its type. An origin file is outside material, which is stored unchanged.
"""

import base64
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from memorytalk.base.actor import Actor
from memorytalk.base.names import clean_path
from memorytalk.base.phrases import Phrase
from memorytalk.base.text import checked, checked_line, decode, tidy
from memorytalk.base.values.metas import DryRun, Meta, Position
from memorytalk.base.values.standing import Standing
from memorytalk.errors import Conflict, Invalid, MemoryTalkError, NoLayer, NotFound, Proposed
from memorytalk.knowledge.metas.change import Transaction, not_found
from memorytalk.knowledge.metas.guard import PendingCommit, guard, origin_is_verbatim
from memorytalk.knowledge.metas.issues import read_positions
from memorytalk.knowledge.metas.layer import check_file_count
from memorytalk.knowledge.metas.paths import ORIGIN, Address, parse_address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.soundness import enforce_issue_invariants
from memorytalk.knowledge.metas.standing import Trust
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.knowledge.metas.validation import why_unfit


@dataclass(frozen=True)
class FileEdit:
    fields: Mapping[str, Any]
    body: str | None


@dataclass(frozen=True, kw_only=True)
class Write:
    """A write creates or edits an object. Files and fields that it omits stay as they are, and None removes one."""

    # This has the whole text of files, by their names within the object.
    files: Mapping[str, str | None] = field(default_factory=dict)
    # `fields` and `body` apply to the object's main file. `edits` sets the fields and body of any file, by its name.
    fields: Mapping[str, Any] = field(default_factory=dict)
    body: str | None = None
    edits: Mapping[str, FileEdit] = field(default_factory=dict)
    # An origin file takes this, instead of any of the above.
    content: bytes | None = None
    # These two go into the commit's message.
    subject: str = ""
    reason: str = ""
    # This is the revision that the writer read. An edit is refused if the object has changed since.
    base_rev: str | None = None
    # This is the writer's working directory, which helps to find the project files that a card is anchored to.
    directory: Path | None = None
    # With this, a person can write something that looks like a secret.
    insist: bool = False


class AnchorTracker(Protocol):
    """Track the project files that cards are anchored to. `knowledge.anchors` implements this."""

    def record(self, change: Transaction, card: Address, by: Actor) -> None: ...

    def stale(self) -> Mapping[str, Sequence[str]]: ...


class Authority(Protocol):
    """Decide whether a change needs a person's review. `knowledge.approval` implements this."""

    def judge(self, change: Transaction, by: Actor) -> str | None:
        """Mark what is unreviewed. Return the reason why the change must become a proposal, or None if it need not."""

    def propose(self, change: Transaction, drafts: Sequence[PendingCommit], by: Actor) -> str: ...

    def reopen(self, reverted: Collection[str], change: Transaction) -> None:
        """Put back in the review queue any proposal that was accepted by these reverted commits of `stack`."""


class Metas:
    def __init__(self, storage: Storage, anchors: AnchorTracker, authority: Authority) -> None:
        self.repository, self.checkout = storage.repository, storage.checkout
        self.layers, self.catalog = storage.layers, storage.catalog
        self._anchors, self.authority = anchors, authority
        # These are called after each transaction commits, and may add warnings for its writer.
        self.on_commit: list[Callable[[Transaction], None]] = []

    def trust(self) -> Trust:
        """Return which objects are disputed, stale, unreviewed or superseded now."""
        catalog = self.catalog
        return Trust(catalog.disputed_cards(), self._anchors.stale(), catalog.unreviewed(), catalog.successors())

    def address(self, layer: str, path: str) -> Address:
        return parse_address(self.layers.get(layer).name, path, self.layers.known)

    @contextmanager
    def change(
        self,
        *,
        by: Actor,
        reason: str = "",
        insist: bool = False,
        dry_run: bool = False,
        taken: Mapping[str, bytes | None] | None = None,
    ) -> Iterator[Transaction]:
        """Yield a transaction, then validate and commit it, all under the writer lock.

        Raise `Proposed` if an agent's change has to wait for review. Anything that looks like a secret is refused,
        unless a person insists. If the transaction commits files that were edited by hand in the working folder,
        `taken` maps each of those files to the content that was read from it.
        """
        with self.repository.writer:
            self.layers.refresh()
            self.checkout.follow()
            change = Transaction(self.repository.head, self.layers, by, insist=insist, missing=self._missing)
            change.trailers = {"Reason": checked(reason, Phrase("field.reason", "reason")), "Work": by.work or ""}
            change.trailers["Agent"] = by.program if by.is_agent else ""
            yield change
            enforce_issue_invariants(change, self.layers.known["issue"], self.positions)
            for address in list(change.affirmed):
                if address.layer == "card":
                    self._anchors.record(change, address, by)
            # Look for secrets before `judge` adds the `unreviewed` mark, which would shift the error's line numbers.
            if by.is_agent:
                change.refuse_secrets(change.drafts())
            if objection := self.authority.judge(change, by):
                guard(change.base, drafts := self._drafts(change, by_hand=taken is not None), self.layers.known)
                if dry_run:
                    status_text = "would wait"
                else:
                    proposal = self.authority.propose(change, drafts, by)
                    status_text = f"is proposal {proposal}, and waits"
                raise Proposed(
                    Phrase(
                        "meta.change_proposed",
                        "{}, so it stands as it was. Your change {} for a person's review.",
                        objection,
                        status_text,
                    ),
                    hint="Go by what stands. If a card is wrong and that cannot wait, dispute it.",
                )
            if dry_run:
                self.rehearse(change, by_hand=taken is not None)
                return
            if drafts := self._drafts(change, by_hand=taken is not None):
                change.commits = self.repository.commit(drafts, by=by, layers=self.layers.known)
                for listener in self.on_commit:
                    listener(change)
            self.checkout.follow(taken)

    def rehearse(self, change: Transaction, *, by_hand: bool = False) -> None:
        """Raise any error that committing the transaction would raise, without committing it."""
        guard(change.base, self._drafts(change, by_hand=by_hand), self.layers.known)

    def read(self, address: Address, *, rev: str | None = None) -> Meta:
        if rev is None:
            snapshot, sha = self.catalog.latest(address)
            meta = self.view(snapshot, address, sha or "")
            if not self.catalog.why_unfit(address):
                return meta
            # The catalog stores the cause only in English, so compute it again as a phrase that can be translated.
            return replace(meta, unfit=why_unfit(self.layers.known[address.layer], snapshot, address), standing=None)
        commit = self.catalog.commit(rev)
        snapshot = self.repository.snapshot(self.repository.resolve(commit["stack"]))
        # This yields at most one row: the object's last change up to that commit, with the path that it had then.
        for row in self.catalog.history(address, before=commit["seq"] + 1, limit=1):
            if snapshot.has(address_then := Address(address.layer, row["path"])):
                return self.view(snapshot, address_then, row["sha"])
        raise NotFound(
            Phrase("meta.not_in_revision", "There was no {} at {}.", address, rev),
            hint="`memory.talk meta log` lists its revisions.",
        )

    def with_parsed_files(self, meta: Meta) -> Meta:
        layer = self.layers.known[meta.layer]
        return replace(meta, parsed={file: layer.parse(file, text) for file, text in meta.files.items()})

    def write(self, address: Address, write: Write, *, create: bool, by: Actor) -> Meta:
        with self.repository.writer:
            with self.change(by=by, reason=write.reason, insist=write.insist) as change:
                self._stage(change, address, write, create)
            return self.after(change, address)

    def create_or_edit(self, address: Address, write: Write, *, by: Actor) -> tuple[Meta, bool]:
        """Write an object, and return it and whether it is new.

        If the write has a base revision, an object that was deleted meanwhile is not created again.
        """
        with self.repository.writer:
            is_new = not self.repository.head.has(address)
            return self.write(address, write, create=is_new and not write.base_rev, by=by), is_new

    def try_write(self, address: Address, write: Write, *, create: bool, by: Actor) -> DryRun:
        """Report whether a write would succeed, without committing it."""
        try:
            with self.change(by=by, reason=write.reason, insist=write.insist, dry_run=True) as change:
                self._stage(change, address, write, create)
        except (NoLayer, NotFound):
            raise
        except MemoryTalkError as error:
            return DryRun(ok=False, reason=error.message)
        return DryRun(ok=True, warnings=change.warnings())

    def remove(
        self,
        address: Address,
        *,
        reason: str = "",
        base_rev: str | None = None,
        insist: bool = False,
        dry_run: bool = False,
        by: Actor,
    ) -> None:
        with self.change(by=by, reason=reason, insist=insist, dry_run=dry_run) as change:
            change.remove(address)
            self.check_base(change, address, base_rev)

    def after(self, change: Transaction, address: Address) -> Meta:
        """Return the object as a transaction left it, with any warnings. The caller must still hold the writer lock."""
        rev = change.commits.get(address.layer) if change.touches(address) else None
        meta = self.view(self.repository.head, address, rev) if rev else self.read(address)
        return replace(meta, warnings=meta.warnings + change.warnings())

    def view(self, snapshot: Snapshot, address: Address, rev: str) -> Meta:
        """Build the `Meta` of an object from its files in a snapshot."""
        if not snapshot.has(address):
            raise self._missing(address)
        meta = Meta(layer=address.layer, path=address.path, title=address.title, rev=rev)
        if address.layer == ORIGIN:
            data = snapshot.read(address.path) or b""
            text = decode(data)
            is_exact_text = text is not None and text.encode() == data
            return replace(
                meta, content=text, content_base64=None if is_exact_text else base64.b64encode(data).decode()
            )
        layer, files = self.layers.known[address.layer], snapshot.files(address)
        main = layer.read(layer.main_file or "", files.get(layer.main_file or "", ""))
        changed_anchors = self._changed_anchors(snapshot, address) if "anchored" in main.fields else ()
        return replace(
            meta,
            files=files,
            main_file=layer.main_file,
            fields=main.fields,
            body=main.body,
            positions=self.positions(address, files) if address.layer == "issue" else None,
            standing=self._standing(snapshot, address, main.fields, changed_anchors)
            if address.layer == "card"
            else None,
            warnings=[_stale_warning(changed_anchors)] if changed_anchors else [],
        )

    def positions(self, issue: Address, files: Mapping[str, str]) -> list[Position]:
        return read_positions(self.layers.known["issue"], files, by_age=lambda: self.catalog.files_by_age(issue))

    def _missing(self, address: Address) -> NotFound:
        """Return the error for an address with nothing at it. If the object has moved, the error says where to."""
        current = self.catalog.living_at(address)
        if current is None or current == address:
            return not_found(address)
        return NotFound(
            Phrase("meta.moved", "The {} has moved to {!r}.", address, current.path), hint="Use the new path."
        )

    def _drafts(self, change: Transaction, *, by_hand: bool) -> list[PendingCommit]:
        drafts = change.drafts()
        change.refuse_secrets(drafts)
        if not by_hand:
            for draft in drafts:
                self.checkout.refuse_to_overwrite(change.base, draft.files)
        return drafts

    def _changed_anchors(self, snapshot: Snapshot, card: Address) -> Sequence[str]:
        """Return a card's changed anchors. Only the current revision is watched, so an older one has none."""
        is_current = card.layer == "card" and snapshot.content_id(card) == self.repository.head.content_id(card)
        return self._anchors.stale().get(card.path, ()) if is_current else ()

    def _standing(
        self, snapshot: Snapshot, card: Address, fields: Mapping[str, Any], changed: Sequence[str]
    ) -> Standing:
        issue_readme = snapshot.read(f"{fields['issue']}.issue/readme.md") if "issue" in fields else None
        issue = self.layers.known["issue"].read("readme.md", (issue_readme or b"").decode(errors="replace"))
        return Trust(
            disputed=issue.fields.get("disputes", ()),
            stale={card.path: changed} if changed else {},
            unreviewed=[card] if "unreviewed" in fields else [],
            successors={card.path: fields["superseded_by"]} if "superseded_by" in fields else {},
        ).of(card)

    def _stage(self, change: Transaction, address: Address, write: Write, create: bool) -> None:
        change.directory = write.directory
        if create:
            change.require_free(address)
        else:
            change.require(address)
            self.check_base(change, address, write.base_rev)
        verb = "write" if create else "edit"
        if address.layer == ORIGIN:
            _stage_origin(change, address, write, create)
        elif write.content is not None:
            raise Invalid(
                Phrase("origin.content_for_origin_only", "`content` is for origin files, not a {}.", address.layer),
                hint="Give a body, fields or files.",
            )
        else:
            layer = self.layers.writable(address.layer)
            check_file_count(address, len(write.edits))  # Each edit copies the object's files.
            given_files = {layer.spelling_of(clean_path(name)): text for name, text in write.files.items()}
            files = (layer.templates() if create else change.files(address)) | given_files
            change.put(address, {name: tidy(text) for name, text in files.items() if text is not None}, verb)
            for name, edit in write.edits.items():
                change.revise(address, verb, edit.fields, edit.body, layer.spelling_of(clean_path(name)))
            if write.fields or write.body is not None:
                change.revise(address, verb, write.fields, write.body)
            if not change.files(address):
                layer.check(address, files={})  # This raises, so that an edit cannot delete the object by emptying it.
        if subject := checked_line(write.subject, Phrase("field.subject", "subject")):
            change.summarize(address.layer, subject.removeprefix(f"[{address.layer}] "))

    def check_base(self, change: Transaction, address: Address, base_rev: str | None) -> None:
        """Raise `Conflict` if the object has changed since `base_rev`, the revision that the writer read."""
        if base_rev is None:
            return
        if not change.base.has(address) and self.catalog.living_at(address):
            raise self._missing(address)
        try:
            as_read = self.repository.snapshot(self.repository.resolve(base_rev))
            if as_read.content_id(address) != change.base.content_id(address):
                # A commit that was synced from another server lacks the local changes that were merged with it. Compare
                # the commit that merged it into `stack` too.
                as_read = self.repository.snapshot(self.repository.resolve(self.catalog.commit(base_rev)["stack"]))
        except NotFound:
            as_read = None
        is_unchanged = as_read is not None and as_read.content_id(address) == change.base.content_id(address)
        if not (is_unchanged or self._has_only_moved(change, address, base_rev)):
            raise Conflict(
                Phrase("meta.changed", "The {} has changed since revision {!r}.", address, base_rev[:12]),
                hint="Read it again, and apply your edit to the new revision.",
            )

    def _has_only_moved(self, change: Transaction, address: Address, since: str) -> bool:
        try:
            as_read = self.read(address, rev=since)
        except NotFound:
            return False
        return as_read.path != address.path and bool(as_read.files) and as_read.files == change.base.files(address)


def _stale_warning(changed: Sequence[str]) -> str:
    return Phrase(
        "warning.stale",
        "Changed since this card was written: {}. Edit the card, or run `memory.talk meta act card "
        "confirm` on it if it still holds.",
        ", ".join(changed),
    )


def _stage_origin(change: Transaction, address: Address, write: Write, create: bool) -> None:
    if not create:
        raise origin_is_verbatim(address.path)
    if write.content is None or write.files or write.edits or write.fields or write.body is not None:
        raise Invalid(
            Phrase("origin.content_only", "An origin file takes its content, and nothing else."),
            hint="Give --content TEXT or --content @FILE.",
        )
    change.put_file(ORIGIN, address.path, write.content, f"write {address.path}")
