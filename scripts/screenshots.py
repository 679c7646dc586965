"""Take the pictures in docs/images again, from the demo on a throwaway home.

Run `scripts/test` once first, which installs Playwright and builds the page. Then run
`.venv/bin/python scripts/screenshots.py` on a machine with a Chinese font, and look at each picture.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

IMAGES = Path(__file__).parents[1] / "docs/images"


@contextmanager
def demo() -> Iterator[str]:
    """Start a server that holds the example project, and yield a link that signs in to it."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "LANG": "C.UTF-8",
            "HISTFILE": os.devnull,
            "PROMPT_COMMAND": "PS1='shop$ '",
            "MEMORY_TALK_HOME": f"{folder}/home",
            "MEMORY_TALK_TMUX_SOCKET": f"{folder}/tmux.sock",
            "MEMORY_TALK_EMBEDDINGS": "off",
        }

        def run(module: str, *arguments: str) -> str:
            return subprocess.check_output([sys.executable, "-m", module, *arguments], env=environment, text=True)

        run("memorytalk", "server", "start", "--port", "0")
        try:
            run("memorytalk.cli.demo")
            yield json.loads(run("memorytalk", "open", "--json"))["url"]
        finally:
            run("memorytalk", "server", "stop")
            subprocess.run(["tmux", "-S", environment["MEMORY_TALK_TMUX_SOCKET"], "kill-server"], check=False)


def save(page: Page, name: str, *, showing: str) -> None:
    expect(page.get_by_role("main").get_by_text(showing).first).to_be_visible()
    page.mouse.move(0, 0)
    page.wait_for_timeout(2000)  # Terminals redraw after a resize, and nothing tells when they have.
    page.screenshot(path=IMAGES / name)


def take_pictures(page: Page) -> None:
    sidebar, brief = page.get_by_role("navigation").first, page.get_by_role("button", name="Brief at the start")
    save(page, "home.png", showing="Agents waiting for you")

    sidebar.get_by_role("link", name="Your conversations").click()
    page.get_by_role("link", name="Add refunds").click()
    brief.click()
    save(page, "conversation.png", showing="never by card number")

    sidebar.get_by_role("button", name="Search").click()
    page.get_by_role("combobox").fill("How often to retry")
    page.get_by_role("option").filter(has_text="Issue").first.click()
    save(page, "issue.png", showing="Until it succeeds")

    page.set_viewport_size({"width": 1600, "height": 860})
    sidebar.get_by_text("Retry a charge that timed out").click()
    page.get_by_role("region", name="Rounds").press("Home")
    brief.click()
    save(page, "work.png", showing="never by card number")


if __name__ == "__main__":
    expect.set_options(timeout=30_000)
    with demo() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 860}, locale="en-US", reduced_motion="reduce")
        page.goto(link)
        take_pictures(page)
