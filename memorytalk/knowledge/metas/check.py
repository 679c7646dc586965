"""Run `meta check`, which reads the whole repository to find broken layers, invalid objects and dangling links."""

from collections.abc import Iterator

from memorytalk.base.values.metas import CheckReport, Problem
from memorytalk.knowledge.metas.change import link_target
from memorytalk.knowledge.metas.issues import evidence_in
from memorytalk.knowledge.metas.paths import CONFIG_FILE, ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.validation import why_unfit


def check(metas: Metas) -> CheckReport:
    problems = [
        Problem(kind="layer", layer=layer.name, path="", message=layer.problem)
        for layer in metas.layers.describe()
        if layer.problem
    ]
    problems += branch_problems(metas)
    head = metas.repository.head
    objects = sorted({address_of(file, metas.layers.known) for file, _ in head.walk("") if not is_control(file)})
    problems += [found for address in objects if address.layer != ORIGIN for found in _check(metas, head, address)]
    return CheckReport(ok=not problems, objects=len(objects), problems=problems)


def branch_problems(metas: Metas) -> list[Problem]:
    """Report each layer whose own branch differs from its files on `stack`, the branch that combines all layers."""
    with metas.repository.writer:
        head = metas.repository.head
        branches = {name: metas.repository.branch(name) for name in metas.layers.known}
    on_stack = {file: blob.id for file, blob in head.walk("") if file != CONFIG_FILE}
    owners = {file: address_of(file, branches) for file in on_stack}
    problems = []
    for name, branch in branches.items():
        on_branch = None if branch is None else {file: blob.id for file, blob in branch.walk("") if file != CONFIG_FILE}
        if on_branch != {file: blob for file, blob in on_stack.items() if owners[file].layer == name}:
            message = (
                f"Branch layer/{name} differs from `stack`. Delete that branch, and restart the server to repair it."
            )
            problems.append(Problem(kind="branch", layer=name, path="", message=message))
    return problems


def _check(metas: Metas, head: Snapshot, address: Address) -> Iterator[Problem]:
    layer, files = metas.layers.known[address.layer], head.files(address)
    if cause := why_unfit(layer, head, address):
        yield Problem(kind="invalid", layer=address.layer, path=address.path, message=cause)
    dangling_messages = [
        link.dangling_warning for link in layer.links(files) if link.must_exist and not link_target(head, link.target)
    ]
    if address.layer == "issue":
        removed_evidence = (
            each for each in sorted(evidence_in(layer, files)) if metas.catalog.was_removed(Address(ORIGIN, each))
        )
        dangling_messages += [
            f"An argument's evidence, the origin file {each!r}, is gone." for each in removed_evidence
        ]
        decided_id = layer.read("readme.md", files.get("readme.md", "")).fields.get("decision", {}).get("position")
        if decided_id and decided_id not in (position.id for position in metas.positions(address, files)):
            dangling_messages.append(f"The decision names position {decided_id}, which does not exist.")
    for message in dangling_messages:
        yield Problem(kind="dangling", layer=address.layer, path=address.path, message=message)
