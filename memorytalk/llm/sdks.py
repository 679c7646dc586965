"""Hold the settings and error handling that the Anthropic and OpenAI SDKs share.

Both SDKs retry a timeout, a 429 and a 5xx by themselves.
"""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from memorytalk.llm.exchange import Cause

RETRIES = 2
OUTPUT_TOKENS = 8192  # Reasoning tokens count towards this limit.
NO_KEY = "none"  # Given no key at all, an SDK would read the user's own from the environment.
_MAX_RETRY_AFTER_SECONDS = 30
_STATUSES = {
    401: Cause.KEY,
    402: Cause.QUOTA,
    403: Cause.KEY,
    404: Cause.UNKNOWN_MODEL,
    408: Cause.SLOW,
    413: Cause.TOO_LONG,
    429: Cause.QUOTA,
}
_TOO_LONG = re.compile(r"too long|context[ _](length|size|window)")


def http_options() -> dict[str, Any]:
    """Return the options for an SDK's HTTP client. Redirects are off, since one could take the key to another host."""
    return {"follow_redirects": False, "event_hooks": {"response": [_skip_slow_retries]}}


def _skip_slow_retries(response: Any) -> None:
    """Prevent a retry after a long Retry-After. Anthropic's SDK would sleep even for hours while our caller waits."""
    retry_after = response.headers.get("retry-after", "0")
    if not re.fullmatch(r"\d+(\.\d+)?", retry_after) or float(retry_after) > _MAX_RETRY_AFTER_SECONDS:
        response.headers["x-should-retry"] = "false"


def foreign_headers(variable: str) -> list[str]:
    """Return the names of the headers that an SDK would add from this environment variable.

    Callers remove these headers, because they may hold a key that is meant for another endpoint.
    """
    return [line.partition(":")[0].strip() for line in os.environ.get(variable, "").splitlines() if ":" in line]


@contextmanager
def translated_errors(sdk: ModuleType) -> Iterator[None]:
    """Translate an SDK's errors into `ModelFailure`, dropping the originals, which may quote the key or the prompt."""
    provider = sdk.__name__
    logging.getLogger(provider).setLevel(logging.WARNING)  # Its debug log holds each request's body.
    try:
        yield
    except sdk.APITimeoutError:
        raise Cause.SLOW.failure(provider) from None
    except sdk.APIConnectionError:
        raise Cause.UNREACHABLE.failure(provider) from None
    except sdk.APIStatusError as error:
        raise _cause(error.status_code, error.message).failure(provider, f"HTTP {error.status_code}") from None
    except (sdk.APIError, ValueError, TypeError, AttributeError, LookupError):
        # The SDKs do not validate a 200 response, so a page from some other service fails only when we read its fields.
        raise Cause.GARBLED.failure(provider) from None


def _cause(status: int, message: str) -> Cause:
    if status in _STATUSES:
        return _STATUSES[status]
    if _TOO_LONG.search(message):
        return Cause.TOO_LONG
    return Cause.OVERLOADED if status >= 500 else Cause.REJECTED


def lacks_schemas(error: Any) -> bool:
    """Return whether the error may mean that the server does not support schemas.

    Each server words that error differently, so any 400 or 422 counts too, unless it says that the text is too long.
    """
    mentions_schema_option = re.search("response_format|json_schema|output_config", error.message) is not None
    return mentions_schema_option or (error.status_code in (400, 422) and not _TOO_LONG.search(error.message))
