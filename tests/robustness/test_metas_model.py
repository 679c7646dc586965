"""Any run of changes leaves the metas as it leaves a dictionary."""

import unicodedata
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import count

from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memorytalk.errors import Conflict, Exists, Guarded, NotFound
from memorytalk.knowledge.metas.tree import browse
from tests.knowledge.metas.desk import Desk, assert_sound
from tests.robustness.effort import EFFORT, SEED
from tests.support.instance import Instance

# Few, so that they meet: twins by case and by normal form, and a file's name that is also a folder's.
PATHS = st.sampled_from(["café", "cafe\u0301", "CAFÉ", "shop", "shop/café", "shop/配置", "Shop/tea", "shop/tea/#1"])
LAYERS = st.sampled_from(["card", "issue", "origin"])
CHOICE = st.integers(0, 20)


@dataclass(frozen=True)
class Thing:
    body: str = ""
    links: tuple = ()
    issue: str | None = None
    # Each is a claim, its rank and its arguments.
    positions: tuple = ()
    decision: tuple | None = None
    disputes: tuple = ()

    def with_claim(self, claim):
        known = claim in (position[0] for position in self.positions)
        return self if known else replace(self, positions=(*self.positions, (claim, None, ())))

    def with_position(self, number, position):
        return replace(self, positions=(*self.positions[:number], position, *self.positions[number + 1 :]))

    def following(self, layer, old, new):
        """After an object has moved."""

        def to(path, target):
            return new if (target, path) == (layer, old) else path

        return replace(
            self,
            links=tuple((target, to(path, target)) for target, path in self.links),
            issue=to(self.issue, "issue"),
            decision=self.decision and (*self.decision[:2], to(self.decision[2], "card")),
            disputes=tuple(to(path, "card") for path in self.disputes),
        )

    @property
    def targets(self):
        cards = [*self.disputes, *(self.decision or ())[2:]]
        return {*self.links, *(("card", path) for path in cards), *([("issue", self.issue)] if self.issue else [])}


def as_thing(meta):
    fields, decision = meta.fields, meta.fields.get("decision")
    positions = sorted(meta.positions or [], key=lambda position: int(position.id[1:]))
    return Thing(
        body=meta.content or meta.body,
        links=tuple((meta.layer, link if meta.layer == "card" else link["target"]) for link in fields.get("links", [])),
        issue=fields.get("issue"),
        positions=tuple((p.claim, p.rank, tuple(argument.text for argument in p.arguments)) for p in positions),
        decision=decision and (decision["position"], decision["verdict"], decision["card"]),
        disputes=tuple(fields.get("disputes", [])),
    )


def composed(path):
    return unicodedata.normalize("NFC", path)


def fits_on_a_mac(things):
    """No two names differ only in case, and none is both a file and a folder."""
    entries = set()
    for layer, path in things:
        names = (path if layer == "origin" else f"{path}.{layer}/readme.md").split("/")
        entries |= {("/".join(names[:end]), end == len(names)) for end in range(1, len(names) + 1)}
    return len({name.lower() for name, _ in entries}) == len(entries)


def has(layer=None):
    return precondition(lambda self: self.keys(layer))


class Metas(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.instance, self.opened = Instance(root), ExitStack()
        self.desk = Desk(self.opened.enter_context(self.instance.workbench()))
        self.words = (f"word{number}x" for number in count())
        self.things = {}
        # By layer and path: the revisions of what is there now, each with what it held, oldest first.
        self.revisions = {}
        # What `revert` would put back, by revision: each object that was changed, as it was before.
        self.undoing = {}
        self.latest_change = {}

    def teardown(self):
        with closing(self.instance):
            self.opened.close()
            assert_sound(self.desk.folder)

    def keys(self, layer=None):
        return sorted(key for key in self.things if layer in (None, key[0]))

    def pick(self, choice, layer=None):
        keys = self.keys(layer)
        return keys[choice % len(keys)]

    def expect(self, changes, act, *, moved=None):
        """`act` makes these changes, where None removes; or it is refused, if their names cannot stand together."""
        things = {key: thing for key, thing in (self.things | changes).items() if thing}
        if not fits_on_a_mac(things):
            return self.refuse(Exists, act)
        before = {key: self.things.get(key) for key in changes if self.things.get(key) != changes[key]}
        head = self.desk.metas.repository.head.commit
        act()
        assert (self.desk.metas.repository.head.commit != head) == bool(before)
        self.things = things
        if moved:
            self.revisions[moved[1]] = self.revisions[moved[0]]
        for key in before:
            self.latest_change[key] = rev = str(self.desk.metas.repository.head.commit)
            self.undoing[rev] = before
            if key in things:
                self.revisions[key] = [*self.revisions.get(key, []), (self.desk.read(*key).rev, things[key])]
            else:
                del self.revisions[key]
        return None

    def refuse(self, error, act):
        with self.desk.refused(error):
            act()

    @initialize()
    def begin_with_a_discussion(self):
        self.write("issue", "shop/café", None)
        self.add_position(0)
        self.write("card", "café", None)

    @rule(layer=LAYERS, path=PATHS, link=st.none() | PATHS)
    def write(self, layer, path, link):
        word, key = next(self.words), (layer, composed(path))
        links = [link] if link and layer == "card" else []

        def act():
            if layer == "origin":
                return self.desk.origin(path, word.encode())
            return self.desk.write(layer, path, word, links=links or None)

        if key in self.things:
            self.refuse(Exists, act)
        else:
            self.expect({key: Thing(word, tuple(("card", composed(each)) for each in links))}, act)

    @has()
    @rule(choice=CHOICE, age=st.integers(0, 2))
    def edit_from_a_revision(self, choice, age):
        key, word = self.pick(choice), next(self.words)
        rev, seen = self.revisions[key][-1 - age % len(self.revisions[key])]

        def act():
            self.desk.edit(*key, word, base_rev=rev)

        if seen != self.things[key]:
            self.refuse(Conflict, act)
        elif self.desk.read(*key, rev).path != key[1]:
            return  # It has moved since, and may or may not have stood here then.
        elif key[0] == "origin":
            self.refuse(Guarded, act)
        else:
            self.expect({key: replace(self.things[key], body=word)}, act)

    @has()
    @rule(choice=CHOICE)
    def delete(self, choice):
        key = self.pick(choice)
        if any(("card", card) in self.things for card in self.things[key].disputes):
            self.refuse(Conflict, lambda: self.desk.remove(*key))
            return
        self.expect({key: None}, lambda: self.desk.remove(*key))
        self.refuse(NotFound, lambda: self.desk.remove(*key))

    @has()
    @rule(choice=CHOICE, to=PATHS)
    def move(self, choice, to):
        layer, path = old = self.pick(choice)
        if (new := (layer, composed(to))) in self.things:
            self.refuse(Exists, lambda: self.desk.move(*old, to))
        else:
            things = {key: thing.following(layer, path, new[1]) for key, thing in self.things.items()}
            self.expect(things | {old: None, new: things[old]}, lambda: self.desk.move(*old, to), moved=(old, new))

    @rule(choice=CHOICE)
    def revert_what_nothing_has_built_on(self, choice):
        revs = [rev for rev, before in self.undoing.items() if all(self.latest_change[key] == rev for key in before)]
        rev = revs[-1 - choice % len(revs)]
        changes = self.undoing[rev]
        came, went = [key for key in changes if key not in self.things], [key for key in changes if not changes[key]]
        if came and went:  # It was a move, so links that were made since follow it back.
            (layer, path), (_, former) = went[0], came[0]
            changes = {key: thing.following(layer, path, former) for key, thing in self.things.items()} | changes
        self.expect(changes, lambda: self.desk.revert(rev))

    @has("issue")
    @rule(choice=CHOICE)
    def add_position(self, choice):
        key, claim = self.pick(choice, "issue"), next(self.words)
        self.expect({key: self.things[key].with_claim(claim)}, lambda: self.desk.act("position", key[1], claim=claim))
        self.refuse(Exists, lambda: self.desk.act("position", key[1], claim=claim.upper()))

    @has("issue")
    @rule(choice=CHOICE, number=st.integers(0, 1), rank=st.none() | st.integers(1, 2))
    def argue_or_rank(self, choice, number, rank):
        key, word = self.pick(choice, "issue"), next(self.words)
        issue, (action, fields) = self.things[key], ("rank", {"rank": rank}) if rank else ("argue", {"text": word})

        def act():
            self.desk.act(action, key[1], position=f"p{number + 1}", **fields)

        if number >= len(issue.positions):
            self.refuse(NotFound, act)
        else:
            claim, old_rank, arguments = issue.positions[number]
            position = (claim, rank, arguments) if rank else (claim, old_rank, (*arguments, word))
            self.expect({key: issue.with_position(number, position)}, act)

    @has("issue")
    @rule(choice=CHOICE, other=PATHS)
    def link(self, choice, other):
        key, link = self.pick(choice, "issue"), ("issue", composed(other))
        if link != key and link not in (issue := self.things[key]).links:
            linked = replace(issue, links=(*issue.links, link))
            self.expect({key: linked}, lambda: self.desk.act("link", key[1], type="related", target=other))

    @has("issue")
    @rule(choice=CHOICE, path=PATHS)
    def decide(self, choice, path):
        key, card_key, word = self.pick(choice, "issue"), ("card", composed(path)), next(self.words)
        issue, card = self.things[key], self.things.get(card_key, Thing())

        def act():
            self.desk.act("decide", key[1], position="p1", card=path, body=word, verdict="v" + word[4:])

        if not issue.positions:
            return self.refuse(NotFound, act)
        held = {*issue.disputes, issue.decision and issue.decision[2]}
        if card_key in self.things and card_key[1] not in held and (card.issue or card_key[1]) != key[1]:
            return self.refuse(Conflict, act)
        others = {name for (layer, name), each in self.things.items() if layer == "card" and each.issue == key[1]}
        if (others | held) - {card_key[1], None}:
            return None  # It may supersede one, which tests/knowledge/approval covers.
        changes = {}
        changes[key] = replace(issue, decision=("p1", "v" + word[4:], card_key[1]), disputes=())
        return self.expect(changes | {card_key: replace(card, body=word, issue=key[1])}, act)

    @has("card")
    @rule(choice=CHOICE)
    def dispute(self, choice):
        key, claim = self.pick(choice, "card"), next(self.words)
        card = self.things[key]
        issue_key = ("issue", card.issue or key[1])
        issue = self.things.get(issue_key, Thing())
        has_its_position = issue.disputes or (issue.decision and issue.decision[2] == key[1])
        issue = (issue if has_its_position else issue.with_claim(card.body)).with_claim(claim)
        disputed = replace(issue, decision=None, disputes=tuple(dict.fromkeys([*issue.disputes, key[1]])))
        changes = {key: replace(card, issue=issue_key[1]), issue_key: disputed}
        self.expect(changes, lambda: self.desk.act("dispute", key[1], claim=claim))

    @rule(lose_index=st.booleans())
    def reopen(self, lose_index):
        self.opened.close()
        for file in self.instance.home.glob("index.db*") if lose_index else ():
            file.unlink()
        self.desk = Desk(self.opened.enter_context(self.instance.workbench()))

    @invariant()
    def reading_gives_the_model(self):
        items = browse(self.desk.metas, "", recursive=True, limit=1000, projects_of=lambda _: []).items
        assert sorted((item.layer, item.path) for item in items) == self.keys()
        for key, thing in self.things.items():
            meta = self.desk.read(*key)
            assert (as_thing(meta), meta.rev) == (thing, self.revisions[key][-1][0])
            is_disputed = key[1] in self.things.get(("issue", thing.issue), Thing()).disputes
            assert (meta.standing == "disputed") == is_disputed
        assert self.desk.status() == []

    @invariant()
    def history_has_each_revision_in_order(self):
        for key, revisions in self.revisions.items():
            ours = dict(revisions)
            assert [each.sha for each in self.desk.log(*key) if each.sha in ours] == list(ours)[::-1]
            assert as_thing(self.desk.read(*key, revisions[0][0])) == revisions[0][1]

    @invariant()
    def search_finds_what_is_there_and_not_what_was(self):
        def said(thing):
            return {thing.body, *(word for claim, _, arguments in thing.positions for word in (claim, *arguments))}

        replaced = next(reversed(self.undoing.values())).values()
        for word in set().union(*map(said, filter(None, [*self.things.values(), *replaced]))) - {""}:
            hits = self.desk.bench.search(word, limit=50).hits
            assert {(hit.layer, hit.id) for hit in hits} == {key for key, t in self.things.items() if word in said(t)}

    @invariant()
    def check_names_just_the_links_that_dangle(self):
        dangling = {path for (_, path), thing in self.things.items() if thing.targets - self.things.keys()}
        assert set(self.desk.problems()) == {("dangling", path) for path in dangling}


def test_metas_behave_as_a_plain_model_does(tmp_path_factory):
    machine = seed(SEED)(lambda: Metas(tmp_path_factory.mktemp("m")))
    run_state_machine_as_test(
        machine, settings=settings(max_examples=6 * EFFORT, stateful_step_count=25, phases=[Phase.generate])
    )
