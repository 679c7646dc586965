"""Open a web page for an `http://` or `https://` URI."""

from urllib.parse import urlsplit

from memorytalk.base.phrases import Phrase
from memorytalk.base.text import shorten
from memorytalk.errors import BadUri
from memorytalk.worklets.schemes import Opening, Page


class Web:
    protocols: tuple[str, ...] = ("http", "https")
    description = "A web page. The server never fetches it"

    def open(self, opening: Opening) -> Page:
        url = opening.uri.text
        try:
            parts = urlsplit(url)
            if parts.hostname and parts.port != 0:  # Reading `port` raises ValueError if it is not a valid number.
                return Page(url)
        except ValueError:
            pass
        raise BadUri(
            Phrase("uri.bad_host", "{!r} has no valid host and port.", shorten(url)),
            hint="Write it as https://host/page.",
        )
