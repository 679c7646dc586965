import os

import pytest

from memorytalk.base.files import write_atomically


@pytest.mark.parametrize("step", ["open", "fchmod", "fsync"])
def test_an_interrupted_write_leaves_the_old_content_and_no_draft(tmp_path, monkeypatch, step):
    (file := tmp_path / "note.json").write_text("old")
    system_call = getattr(os, step)

    def interrupted(*arguments):
        """A hook's alarm raises its error as soon as a system call has returned."""
        system_call(*arguments)
        raise TimeoutError

    with monkeypatch.context() as patch, pytest.raises(TimeoutError):
        patch.setattr(os, step, interrupted)
        write_atomically(file, "new")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")
