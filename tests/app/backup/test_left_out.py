"""What `backup` and `restore` say that they leave out."""

import pytest

from memorytalk.app.backup.restore import restore
from memorytalk.base.actor import SYSTEM
from tests.formats.save import SAVED


@pytest.mark.slow
def test_both_commands_say_what_is_left_out(bench, make_instance, tmp_path):
    made = bench.backups.create(tmp_path / "team.tar", by=SYSTEM)
    said = make_instance().cli("restore", tmp_path / "team.tar")
    assert "repositories" in str(made.left_out) and all(each in said for each in made.left_out)
    assert "Notification" not in said


def test_an_earlier_releases_archive_says_what_else_it_lacks(instance):
    left_out = str(restore(instance.settings, min(SAVED.glob("*/backup.tar"))).left_out)
    assert "Notification endpoints" in left_out and "laptops" in left_out
