import gzip
import re

import pytest
from fastapi.testclient import TestClient

from memorytalk.server.http import page
from memorytalk.server.http.app import create_app


@pytest.fixture
def built(tmp_path, monkeypatch):
    """A small page in place of the real one."""
    folder = tmp_path / "page"
    (folder / "assets").mkdir(parents=True)
    (folder / "index.html").write_text("<p>The page")
    (folder / "assets/app-1a2b.js").write_text("let a = 1;" * 100)
    monkeypatch.setattr(page, "BUILT", folder)
    return folder


@pytest.fixture
def browser(bench):
    return TestClient(create_app(bench, "127.0.0.1"), base_url="http://127.0.0.1")


def test_every_address_of_the_page_gets_it_under_a_strict_policy(browser, built):
    (built.parent / "private.txt").write_text("Not the page's")
    for path in ("/", "/signin", "/works/w1?panel=diff", "/%2e%2e/private.txt", "/a%00b", "/" + "long" * 100):
        reply = browser.get(path)
        assert (reply.text, reply.headers["cache-control"]) == ("<p>The page", "no-cache"), path
    assert reply.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert (reply.headers["x-content-type-options"], reply.headers["referrer-policy"]) == ("nosniff", "no-referrer")


def test_assets_are_compressed_and_cached_for_good(browser, built):
    reply, plain = (browser.get("/assets/app-1a2b.js", headers={"Accept-Encoding": way}) for way in ("gzip", ""))
    assert reply.text == plain.text == "let a = 1;" * 100
    assert (reply.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert reply.headers["content-type"].startswith("text/javascript")
    assert "immutable" in reply.headers["cache-control"]
    assert browser.get("/assets/gone.js").status_code == 404


def test_the_api_keeps_its_own_errors(browser, built, bench, alice):
    browser.headers["Authorization"] = f"Bearer {bench.accounts.keys.create(tool=None, by=alice).token}"
    for path in ("/api", "/api/nothing", "/v1/nothing", "/docs/nothing", "/static-offline-docs/nothing"):
        assert browser.get(path).json()["error"] == "not_found"
    assert [browser.post(path).status_code for path in ("/api/nothing", "/works")] == [404, 404]
    assert [browser.get(path).status_code for path in ("/api/auth/link", "/mcp")] == [405, 405]


def test_without_a_page_it_says_how_to_get_one_and_a_build_needs_no_restart(browser, built):
    (built / "index.html").unlink()
    assert all(words in browser.get("/").text for words in ("needs Node", "需要 Node", "scripts/start"))
    for build in ("<p>One", "<p>Two"):
        (built / "index.html").write_text(build)
        assert browser.get("/").text == build


def test_the_first_load_is_under_300_kb_and_leaves_out_the_terminal_and_the_editor(browser):
    html = browser.get("/").content
    files = [browser.get(path).content for path in re.findall(r'(?:src|href)="(/[^"]*)"', html.decode())]
    assert b'src="/assets/' in html, "Build the page: `npm run build` in frontend/."
    assert sum(len(gzip.compress(file)) for file in [html, *files]) < 300_000

    scripts = [file.read_bytes() for file in (page.BUILT / "assets").glob("*.js")]
    for mark in (b"xterm-helper-textarea", b"cm-announced"):
        assert any(mark in script for script in scripts), f"{mark} no longer marks its library."
        assert not any(mark in file for file in files)


def test_nothing_of_ours_can_be_framed(server):
    for path in ("/", "/docs", "/api/system/health"):
        assert server.http().get(path).headers["x-frame-options"] == "DENY"
