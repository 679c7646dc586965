import pytest

from memorytalk.errors import Conflict, Exists
from memorytalk.knowledge.metas.store import Write
from tests.knowledge.metas.desk import assert_sound
from tests.support import all_at_once


def test_one_of_many_creates_wins(desk):
    results = all_at_once(16, lambda n: desk.write("card", "fact", f"Writer {n}"))
    [winner] = [result for result in results if not isinstance(result, Exists)]
    assert desk.read("card", "fact").body == winner.body


def test_the_second_edit_from_one_revision_conflicts(desk):
    rev = desk.write("card", "fact").rev
    results = all_at_once(2, lambda n: desk.edit("card", "fact", f"Writer {n}", base_rev=rev))
    [winner] = [result for result in results if not isinstance(result, Conflict)]
    assert desk.read("card", "fact").body == winner.body


def test_arguments_made_at_once_all_land(desk, issue):
    all_at_once(16, lambda n: desk.act("argue", issue, position="p1", text=str(n)))
    assert sorted(int(a.text) for a in desk.read("issue", issue).positions[0].arguments) == list(range(16))
    assert_sound(desk.folder)


def test_a_base_revision_is_not_outdated_by_other_objects(desk):
    rev = desk.write("card", "fact").rev
    desk.write("card", "other")
    desk.manage("fact")
    assert desk.edit("card", "fact", "New.", base_rev=rev[:8]).body == "New."
    with desk.refused(Conflict):
        desk.remove("card", "fact", base_rev=rev)


@pytest.mark.parametrize(("fields", "ok"), [({"links": ["nowhere"]}, True), ({"colour": "red"}, False)])
def test_a_dry_run_gives_the_verdict_and_changes_nothing(desk, fields, ok):
    verdict = desk.metas.try_write(desk.address("card", "fact"), Write(fields=fields), create=True, by=desk.by)
    assert verdict.ok is ok
    assert "nowhere" in verdict.warnings[0] if ok else "colour" in verdict.reason
    assert desk.files() == set()
    assert not (desk.folder / "fact.card").exists()
