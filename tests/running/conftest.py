import os
import shutil

import pytest

from tests.works.trace.conftest import chat, place, spans, texts, transcript, work  # noqa: F401


@pytest.fixture(scope="session")
def program():
    def find(name):
        found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return found

    return find
