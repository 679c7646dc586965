"""Parse dates in the common English and Chinese formats."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

_FORMATS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
_SEPARATORS = re.compile(r"[-/.,\s年月日号]+|(?<=\d)(?:st|nd|rd|th)\b")


def readings(text: str) -> list[date]:
    """Return every date that the text can mean: none, one, or two for an ambiguous date such as 01/02/2031."""
    text = unicodedata.normalize("NFKC", text).strip()
    with suppress(ValueError):
        return [datetime.fromisoformat(text).date()]
    words = _SEPARATORS.sub(" ", text).strip()
    found = set()
    for date_format in _FORMATS:
        with suppress(ValueError):
            found.add(datetime.strptime(words, date_format).date())
    return sorted(found)
