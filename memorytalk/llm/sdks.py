"""What the two official SDKs need alike. Both retry a time-out, a 429 and a 5xx for themselves."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from memorytalk.llm.exchange import Cause

RETRIES = 2
OUTPUT_TOKENS = 8192  # Reasoning counts towards it.
NO_KEY = "none"  # Without one, an SDK would look for the user's own.
_LONGEST_WAIT = 30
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
    """A redirect could take the key to another host."""
    return {"follow_redirects": False, "event_hooks": {"response": [_forgo_long_waits]}}


def _forgo_long_waits(response: Any) -> None:
    """Anthropic's SDK sleeps for whatever Retry-After says, hours included, while our caller waits."""
    wait = response.headers.get("retry-after", "0")
    if not re.fullmatch(r"\d+(\.\d+)?", wait) or float(wait) > _LONGEST_WAIT:
        response.headers["x-should-retry"] = "false"


def foreign_headers(variable: str) -> list[str]:
    """Those that an SDK adds from the environment. They may hold a key that is meant for another endpoint."""
    return [line.partition(":")[0].strip() for line in os.environ.get(variable, "").splitlines() if ":" in line]


@contextmanager
def explaining(sdk: ModuleType) -> Iterator[None]:
    """Turns an SDK's errors into ours, and drops the originals, which may quote the key or the text."""
    name = sdk.__name__
    logging.getLogger(name).setLevel(logging.WARNING)  # Its debug log holds each request's body.
    try:
        yield
    except sdk.APITimeoutError:
        raise Cause.SLOW.failure(name) from None
    except sdk.APIConnectionError:
        raise Cause.UNREACHABLE.failure(name) from None
    except sdk.APIStatusError as error:
        raise _cause(error.status_code, error.message).failure(name, f"HTTP {error.status_code}") from None
    except (sdk.APIError, ValueError, TypeError, AttributeError, LookupError):
        # The SDKs do not validate a 200, so a stranger's page fails only where it is read.
        raise Cause.GARBLED.failure(name) from None


def _cause(status: int, message: str) -> Cause:
    if status in _STATUSES:
        return _STATUSES[status]
    if _TOO_LONG.search(message):
        return Cause.TOO_LONG
    return Cause.OVERLOADED if status >= 500 else Cause.REJECTED


def lacks_schemas(error: Any) -> bool:
    """Whether to ask again without the schema. Each server words this refusal in its own way."""
    is_named = re.search("response_format|json_schema|output_config", error.message) is not None
    return is_named or (error.status_code in (400, 422) and not _TOO_LONG.search(error.message))
