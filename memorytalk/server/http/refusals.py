"""Turn every error into an HTTP status and a JSON body: our own envelope, or under `/v1` the Open Memory Protocol's.

A phrase is a text together with a key and values from which the web page can build its translation.
"""

from dataclasses import asdict
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from memorytalk.base.phrases import Phrase, Wording, as_phrase, combined, joined, phrases_in, term
from memorytalk.base.text import printable, shorten
from memorytalk.errors import Invalid, MemoryTalkError, error_from_code
from memorytalk.knowledge.memories.drafts import InvalidField
from memorytalk.server.failures import STORAGE_FAILURES, explain_failure

_CODES = {
    400: "bad_uri cmd_not_found bad_path",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found no_layer memory_not_found",
    405: "bad_method",
    409: "exists conflict proposed guard busy blocked gone",
    413: "too_large",
    422: "invalid unsafe validation_error no_api_key",
    429: "rate_limited",
    502: "platform host_unreachable ai_error unusable_home home_in_use",
}
_STATUS = {code: status for status, codes in _CODES.items() for code in codes.split()}
_OMP_CODES = {"invalid": "validation_error", "internal": "internal_error", "platform": "internal_error"}
_OMP_KEY = "Make a key with `memory.talk key create --tool NAME`, and give it to the client as OMP_API_KEY."
_SEE_DOCS = "/docs describes each route. Send a body as JSON, with `Content-Type: application/json`."


class PlacedPhrase(TypedDict):
    """A text that the server wrote, and the keys that lead to it from the top of the reply."""

    path: list[str | int]
    phrase: Wording


def placed_phrases(body: object) -> list[PlacedPhrase]:
    return [{"path": list(path), "phrase": phrase} for path, phrase in phrases_in(body)]


def is_omp(path: str) -> bool:
    """Return whether a path belongs to the Open Memory Protocol."""
    return f"{path}/".startswith("/v1/")


def refusal(cause: Exception, path: str) -> JSONResponse:
    error = _explain(cause)
    code, message, hint = error.code, printable(error.message), printable(error.hint)
    body: dict[str, Any] = {"data": None, "error": code, "message": message, "hint": hint}
    body["phrase"] = as_phrase(error.message).wording
    if error.faults:
        body["faults"] = [asdict(fault) | {"message": printable(fault.message)} for fault in error.faults]
        body["phrases"] = placed_phrases({"faults": error.faults})
    if is_omp(path):
        # The protocol's clients show only the message, so the hint is added to it.
        code = _OMP_CODES.get(code, code)
        hint = _OMP_KEY if code == "unauthorized" else hint
        body = {"error": code, "message": f"{message} {hint}".strip()}
        if code == "validation_error":
            body["details"] = _details(cause, message)
    status = _STATUS.get(code, 500)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else getattr(cause, "headers", None)
    return JSONResponse(body, status_code=status, headers=headers)


def _explain(error: Exception) -> MemoryTalkError:
    match error:
        case RequestValidationError():
            causes = [combined("{}: {}", _field_at(each["loc"]), _broken_rule(each)) for each in error.errors()[:5]]
            return Invalid(Phrase("request.invalid", "{}.", joined("; ", causes)), hint=_SEE_DOCS)
        case HTTPException(status_code=404):
            return error_from_code("not_found", "There is no route at this path.", _SEE_DOCS)
        case HTTPException(status_code=405):
            return error_from_code("bad_method", "This route does not take this HTTP method.", _SEE_DOCS)
        case HTTPException():
            return error_from_code("too_large" if error.status_code == 413 else "invalid", error.detail, _SEE_DOCS)
    return explain_failure(error)


def _field_at(location: tuple[str | int, ...]) -> Phrase:
    """Name a field, leaving out the first part of its location, which only says `body`, `query` or `path`."""
    return joined(".", [term("field", shorten(str(name))) for name in (location[1:] or location)[:8]])


def _broken_rule(error: dict[str, Any]) -> Phrase:
    # After the type of a pydantic error come the values of its context, such as the limit that was exceeded.
    match error["type"], *error.get("ctx", {}).values():
        case "missing", *_:
            return Phrase("request.required", "Field required")
        case "string_too_long", most:
            return Phrase("request.text_too_long", "It may have at most {:,} characters", most)
        case "too_long", _, most, _:
            return Phrase("request.list_too_long", "It may have at most {:,} entries", most)
        case "greater_than_equal", least:
            return Phrase("request.too_small", "It must be at least {}", least)
        case "less_than_equal", most:
            return Phrase("request.too_great", "It must be at most {}", most)
    return Phrase("request.bad_value", "{}", error["msg"])


def _details(cause: Exception, message: str) -> dict[str, Any]:
    """Return a validation error's messages by field, in the form that the Open Memory Protocol uses."""
    fields: dict[str, list[str]] = {}
    if isinstance(cause, InvalidField):
        fields[cause.field.partition(".")[0]] = [message]
    elif isinstance(cause, RequestValidationError):
        for each in cause.errors()[:20]:
            if len(each["loc"]) > 1:
                fields.setdefault(str(each["loc"][1]), []).append(each["msg"])
    return {"formErrors": [] if fields else [message], "fieldErrors": fields}


def install(app: FastAPI) -> None:
    async def refuse(request: Request, error: Exception) -> JSONResponse:
        return refusal(error, request.scope["path"])

    for kind in (MemoryTalkError, RequestValidationError, HTTPException, *STORAGE_FAILURES, Exception):
        app.add_exception_handler(kind, refuse)
