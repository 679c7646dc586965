"""Dates as people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

_SPELLINGS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
_SEPARATORS = re.compile(r"[-/.,\s年月日号]+|(?<=\d)(?:st|nd|rd|th)\b")


def readings(text: str) -> list[date]:
    """Every date that the text can mean: none, one, or two for the likes of 01/02/2031."""
    text = unicodedata.normalize("NFKC", text).strip()
    with suppress(ValueError):
        return [datetime.fromisoformat(text).date()]
    words = _SEPARATORS.sub(" ", text).strip()
    found = set()
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            found.add(datetime.strptime(words, spelling).date())
    return sorted(found)
