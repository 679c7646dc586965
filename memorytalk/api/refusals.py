"""Every error as a status and an envelope."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from memorytalk.errors import Invalid, MemoryTalkError, error_from_code
from memorytalk.text import printable, shorten
from memorytalk.workbench.failures import STORAGE_FAILURES, explain_failure

_CODES = {
    400: "bad_uri cmd_not_found bad_path",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found no_layer",
    405: "bad_method",
    409: "exists conflict guard busy blocked gone",
    413: "too_large",
    422: "invalid no_api_key",
    429: "rate_limited",
    502: "platform ai_error unusable_home",
}
_STATUS = {code: status for status, codes in _CODES.items() for code in codes.split()}
_SEE_DOCS = "/docs describes each route. Send a body as JSON, with `Content-Type: application/json`."


def refusal(error: MemoryTalkError) -> JSONResponse:
    body = {"data": None, "error": error.code, "message": printable(error.message), "hint": printable(error.hint)}
    status = _STATUS.get(error.code, 500)
    return JSONResponse(body, status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else None)


def explain(error: Exception) -> MemoryTalkError:
    match error:
        case RequestValidationError():
            causes = (f"{shorten('.'.join(map(str, e['loc'])))}: {e['msg']}" for e in error.errors()[:5])
            return Invalid(f"{'; '.join(causes)}.", hint=_SEE_DOCS)
        case HTTPException():
            code = {404: "not_found", 405: "bad_method", 413: "too_large"}.get(error.status_code, "invalid")
            return error_from_code(code, error.detail, _SEE_DOCS)
    return explain_failure(error)


def install(app: FastAPI) -> None:
    async def refuse(_request: Request, error: Exception) -> JSONResponse:
        response = refusal(explain(error))
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (MemoryTalkError, RequestValidationError, HTTPException, *STORAGE_FAILURES, Exception):
        app.add_exception_handler(kind, refuse)
