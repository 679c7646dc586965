"""Validate an object against its layer's schema.

A local write must be valid, but an object that arrives by sync may not be. Such an object is called *unfit*.
"""

from collections.abc import Iterable, Mapping

from memorytalk.base.phrases import Phrase
from memorytalk.base.rules import check_rule
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.metas.file_scope import may_apply_to_files
from memorytalk.knowledge.metas.issues import check_position_ids
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot


def check_object(layer: Layer, address: Address, files: Mapping[str, str]) -> None:
    layer.check(address, files)
    if address.layer == "issue":
        check_position_ids(layer, address, files)
    if address.layer == "card" and may_apply_to_files(files):
        fields = layer.read("readme.md", files["readme.md"]).fields
        check_rule(fields.get("paths", ()), fields.get("forbid", ()))


def why_unfit(layer: Layer, snapshot: Snapshot, address: Address) -> str | None:
    """Return the reason why a stored object is invalid, or None if it is valid or does not exist."""
    if not snapshot.has(address):
        return None
    for file, blob in snapshot.walk(address.location):
        if blob.data.decode(errors="replace").encode() != blob.data:
            return Phrase("meta.file_not_utf8", "{}: it is not UTF-8 text.", file)
    try:
        check_object(layer, address, snapshot.files(address))
    except MemoryTalkError as error:
        return error.message
    return None


def any_unfit(layer: Layer, snapshots: Iterable[Snapshot], address: Address) -> bool:
    return any(why_unfit(layer, snapshot, address) for snapshot in snapshots)
