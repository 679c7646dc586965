"""Real Chromium, on the built page."""

import json
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
# Chromium logs every refusal and lost connection itself. Tests cause those on purpose; a 5xx is never allowed.
_EXPECTED = ("the server responded with a status of 4", "net::ERR_", "WebSocket connection to")


def launch(playwright):
    installed = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=installed, args=["--disable-quic", "--disable-gpu"])


def open_page(browser, url, session=None, problems=None, **options):
    """`session` holds a `user` and their `token`. `options` are those of a Playwright context, such as `locale`."""
    signed_in = [{"name": "memory.talk:session", "value": json.dumps(session)}] if session else []
    defaults = {"viewport": {"width": 1440, "height": 900}, "locale": "en-US", "reduced_motion": "reduce"}
    storage = {"cookies": [], "origins": [{"origin": url, "localStorage": signed_in}]}
    page = browser.new_context(base_url=url, storage_state=storage, **defaults | options).new_page()
    problems = [] if problems is None else problems

    def note(message):
        if message.type == "error" and not any(text in message.text for text in _EXPECTED):
            problems.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: problems.append(error.stack or error.message))
    return page


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def without_live_changes(page):
    page.route("**/api/events", lambda route: route.abort())
    return page


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "frontend/node_modules/axe-core/axe.min.js").read_text())
    found = page.evaluate("axe.run({iframes: false, resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    findings = [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]]
    assert not findings, findings
