"""Sends one message. It is a process of its own, so that it can be ended, and no library logs the URL."""

import os
import re
import sys


def main(url: str, body: str) -> int:
    """With no body, it only reads the URL."""
    import apprise

    sender = apprise.Apprise()
    # Apprise knows many services' own webhook addresses. Any other takes JSON.
    if not (sender.add([url]) or sender.add([re.sub("^http", "json", url)])):
        return 1
    return 0 if not body or sender.notify(body, "memory.talk", body_format=apprise.NotifyFormat.TEXT) else 1


if __name__ == "__main__":
    sys.exit(main(os.environ["NOTIFY_URL"], os.environ["NOTIFY_BODY"]))
