import random

import pytest

from memorytalk.errors import Invalid
from memorytalk.knowledge.metas.edit_conflicts import differences
from memorytalk.knowledge.metas.layer import Document


def compared(*documents, file="readme.md", **options):
    return differences(*({file: document} if document else {} for document in documents), **options)


def texts(*bodies, **options):
    [found] = compared(*(Document({}, body) for body in bodies), **options)
    return found


def test_a_change_stays_under_its_own_heading_when_lines_are_added_above():
    base = "# Read\n\ntimeout: 5\n\n# Write\n\ntimeout: 5\n\nEnd"
    changed = "# Read\n\ntimeout: 5\n\n# Write\n\ntimeout: 30\n\nEnd"
    top = "One\nTwo\nThree\nFour\n"
    for sides in ((top + base, changed), (changed, top + base)):
        found = texts(base, *sides)
        assert (found.outcome, found.combined) == ("combined", top + changed)


def test_a_clash_is_narrowed_to_its_lines_though_the_text_holds_conflict_markers():
    middle = ["<<<<<<< text", "=======", ">>>>>>> text", "", "x"]
    found = texts(*("\n".join([a, *middle, b]) for a, b in (("top", "once"), ("Top", "twice"), ("top", "三次"))))
    assert (found.outcome, found.combined) == ("clash", None)
    agreed = ["Top", *middle]
    assert [(passage.mine, passage.theirs) for passage in found.passages] == [(agreed, agreed), (["twice"], ["三次"])]


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "kept"),
    [("ab", "bc", "ad", "cd"), ("a", "", "ab", "b"), ("a", "ab", "", "b"), ("", "a", "b", "ab")],
)
def test_a_list_takes_what_each_side_added_and_removed(base, mine, theirs, kept):
    [found] = compared(*(Document({"tags": list(tags)} if tags else {}) for tags in (base, mine, theirs)))
    assert (found.outcome, sorted(found.combined)) == ("combined", list(kept))


def test_only_what_they_changed_is_listed_and_two_values_clash(bench):
    base = Document({"context": "a", "issue": "old", "pinned": True}, "Text")
    mine = Document({"context": "b", "issue": "old", "pinned": "false"}, "Mine")
    theirs = Document({"context": "c", "pinned": False}, "Text")
    found = compared(base, mine, theirs, layer=bench.metas.layers.known["card"])
    assert [(each.name, each.outcome) for each in found] == [("context", "clash"), ("issue", "theirs")]


def test_removing_a_file_clashes_with_an_edit_of_it():
    old, new = Document({}, "old"), Document({}, "new")
    outcomes = [[each.outcome for each in compared(old, *sides)] for sides in ((new, None), (None, new), (old, None))]
    assert outcomes == [["clash"], ["clash"], ["theirs"]]
    assert compared(old, None, old) == compared(None, new, None) == []


@pytest.mark.parametrize("heading", ["## Arguments", "## 论证"])
def test_arguments_added_to_one_position_are_both_kept_under_its_heading(bench, heading):
    base = f"Why.\n\n{heading}"
    sides = f"{base}\n\n- for: Mine.", f"{base}\n\n- against: Theirs."
    found = texts(base, *sides, file="positions/Twice.md", layer=bench.metas.layers.known["issue"])
    assert found.outcome == "combined"
    assert base in found.combined
    assert "Mine." in found.combined
    assert "Theirs." in found.combined


def test_binary_text_is_refused():
    with pytest.raises(Invalid, match="NUL"):
        texts("a", "b\0", "c")


def test_no_line_that_either_side_wrote_is_lost():
    chance = random.Random(3)
    for _ in range(60):
        base = chance.choices(["", "timeout: 5", "=======", "段落\r"], k=chance.randint(1, 12))
        sides = {"mine": list(base), "theirs": list(base)}
        for name, lines in sides.items():
            at = chance.randrange(len(lines))
            lines[at : at + chance.randint(0, 2)] = [name]
        found = texts(*("\n".join(lines) for lines in (base, *sides.values())))
        for name in sides:
            offered = [line for passage in found.passages for line in getattr(passage, name)]
            assert (offered or found.combined.split("\n")).count(name) == 1
