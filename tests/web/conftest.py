import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import ROOT, launch, open_page

expect.set_options(timeout=30_000)


# Per module: while Playwright runs, its thread can start no other event loop.
@pytest.fixture(scope="module")
def browser():
    if not (ROOT / "memorytalk/server/page/index.html").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The page is not built. scripts/test builds it.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def api(server):
    """Alice's client. Her password is `correct horse`."""
    server.client().users.add("alice", password="correct horse")
    return server.client(user="alice")


@pytest.fixture
def new_page(browser, server, api):
    """Opens pages as `user`, or signed out for None. An error on any page's console fails the test."""
    pages, problems = [], []

    def new(user="alice", **options):
        session = user and {"user": user, "token": server.client(user=user).auth.create_key().token}
        pages.append(open_page(browser, server.url, session, problems, **options))
        return pages[-1]

    yield new
    for page in pages:
        page.context.close()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page()
