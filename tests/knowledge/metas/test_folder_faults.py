import pytest

from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.metas.store import Write


@pytest.mark.parametrize(
    ("path", "is_the_folder"),
    [
        ("shop/.git/Pans", True),
        ("shop/Ovens.card/Pans", True),
        ("shop/notes.md/Pans", True),
        ("SHOP/Pans", True),
        (".layers/Pans", True),
        ("shop/Ovens", False),
        ("shop/OVENS", False),
        ("new/a\\b", False),
    ],
)
def test_a_refused_path_says_whether_its_folder_is_at_fault(bench, alice, desk, path, is_the_folder):
    desk.write("card", "shop/Ovens", "Hot.")
    desk.put("origin", "shop/notes.md", content=b"Notes")
    with pytest.raises(MemoryTalkError) as refused:
        bench.meta_writer.write("card", path, Write(body="Clean."), create=True, dry_run=False, by=alice)
    assert [fault.field for fault in refused.value.faults] == [("folder",)] * is_the_folder
