"""Which tests `pytest --quick` leaves out. That is what `scripts/test` runs, and `scripts/test --all` runs every test.

CONTRIBUTING.md states the rule.
"""

import pytest

# Live agents, ssh, installs, PostgreSQL, fuzzing and repeated kills. A quick run does not even import them.
SLOW_FOLDERS = ("agents", "worklets/hosts", "install", "postgres", "robustness", "survival")
# These need a program that only `scripts/test --all` installs.
SLOW_FIXTURES = {"postgres", "program"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests that only `scripts/test --all` runs.")


def pytest_ignore_collect(collection_path, config):
    is_slow_folder = collection_path in [config.rootpath / "tests" / folder for folder in SLOW_FOLDERS]
    return (is_slow_folder and config.getoption("--quick")) or None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    marks = {mark.name for mark in item.iter_markers()}
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return bool(
        marks & {"slow", "installs"}
        or SLOW_FIXTURES & set(item.fixturenames)
        or any(value == "postgresql" for value in parameters if isinstance(value, str))
        or ("browser" in item.fixturenames and "smoke" not in marks)
    )
