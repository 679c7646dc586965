"""A release saves a home and writes its changes down, so those two say whether it was given a version of its own."""

import re

from memorytalk import __version__
from tests.formats.save import SAVED
from tests.support import ROOT

FIRST_WITH_ITS_OWN_VERSION = 4


def releases():
    """Return the version and the storage format in each heading of the changelog, newest first."""
    headings = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    found = [re.fullmatch(r"(\d+\.\d+\.\d+) \(storage format (\d+)\)", heading) for heading in headings]
    assert all(found), "Head each section of CHANGELOG.md like `## 0.4.0 (storage format 4)`."
    return [(each[1], int(each[2])) for each in found]


def test_the_changelog_begins_with_this_version():
    assert releases()[0][0] == __version__


def test_each_release_has_a_higher_version_than_the_one_before():
    versions = [version for version, storage in releases() if storage >= FIRST_WITH_ITS_OWN_VERSION]
    numbers = [tuple(map(int, version.split("."))) for version in versions]
    assert numbers == sorted(set(numbers), reverse=True)


def test_each_saved_home_belongs_to_a_release():
    saved = {int(folder.name) for folder in SAVED.glob("[!.]*")} - {1}  # The first release had nothing to change.
    assert saved <= {storage for _, storage in releases()}, "Give the release a version and a section in the changelog."
