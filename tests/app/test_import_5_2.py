"""The importer's main journey on a generated home, for plain `scripts/test`.

`tests/install/test_moving_in.py` imports a home that memorytalk 5.2 itself wrote.
"""

from benchmarks.large_jobs.import_5_2 import write_home
from benchmarks.servers import card_path
from tests.support import git


def test_cards_works_and_rounds_arrive_and_a_second_import_adds_nothing(bench, tmp_path):
    write_home(old := tmp_path / "old", cards=3, works=2, rounds=20)
    owner = bench.accounts.owner(None)
    report = bench.home_importer.merge(old, by=owner)

    assert ([report.carried[kind] for kind in ("commits", "works", "rounds")], report.problems) == ([3, 2, 20], [])
    file = f"{card_path(3)}.card/readme.md"
    assert (bench.metas.repository.folder / file).read_text().strip() == git(old / "metas", "show", f"stack:{file}")
    assert [len(bench.conversations.rounds(f"{work.id}-w1", limit=99)) for work in bench.works.forest()] == [10, 10]
    assert not any(bench.home_importer.merge(old, by=owner).carried.values())
