"""Frame times while a folder of many cards scrolls past in the knowledge tree, in Chromium with no GPU."""

import argparse
import statistics
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from benchmarks.harness import card_path, machine, serving
from tests.support.browser import launch, open_page

_PIXELS_A_FRAME = 120  # A mouse wheel's notch.
_LATE_MILLISECONDS = 25  # At 60 frames a second, one was skipped.
_SCROLL_TO_THE_TOP = """async (row, step) => {
    let list = row;
    while (list.scrollTop === 0) list = list.parentElement;
    const frames = [];
    while (list.scrollTop > 0) {
        list.scrollTop -= step;
        frames.push(await new Promise(requestAnimationFrame));
    }
    return frames.slice(1).map((time, before) => time - frames[before]);
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10_000)
    cards = parser.parse_args().cards
    last = max(card_path(number, flat=True) for number in range(cards))
    with serving(cards, flat=True) as server, sync_playwright() as playwright:
        api = server.client
        page = open_page(launch(playwright), api.info().url, {"user": "admin", "token": api.auth.create_key().token})
        page.goto(f"/knowledge/card?path={quote(last)}")
        row = page.get_by_role("treeitem").filter(has_text=last.rpartition("/")[2])
        frames = row.evaluate(_SCROLL_TO_THE_TOP, _PIXELS_A_FRAME)
        elements = page.locator("*").count()
    marks = statistics.quantiles(frames, n=100, method="inclusive")
    late = sum(frame > _LATE_MILLISECONDS for frame in frames) / len(frames)
    print(f"{cards:,} cards; {machine()}")
    print(f"{len(frames):,} frames: median {marks[49]:.1f} ms, p99 {marks[98]:.1f} ms, {late:.1%} late")
    print(f"{elements} elements in the page")


if __name__ == "__main__":
    main()
