import re

from fastapi import FastAPI
from fastapi.testclient import TestClient

from memorytalk.server.http.app import create_app
from memorytalk.server.http.common import router


def test_a_route_is_prepared_only_when_a_request_has_its_path():
    routes = router("/api", "numbers")

    @routes.get("/double/{number}")
    def double(number: int) -> int:
        return 2 * number

    @routes.get("/half/{number}")
    def half(number: int) -> float:
        return number / 2

    client = TestClient(FastAPI(routes=routes.routes))
    assert client.get("/api/double/2").json() == 4
    assert client.get("/api/double/two").status_code == 422
    assert client.post("/api/double/2").status_code == 405
    assert client.get("/api/triple/2").status_code == 404
    assert [route.path for route in routes.routes if "prepared" in vars(route)] == ["/api/double/{number}"]


def test_every_route_has_a_short_sentence_as_its_summary(bench):
    paths = create_app(bench, "127.0.0.1").openapi()["paths"]
    summaries = {(method, path): each["summary"] for path in paths for method, each in paths[path].items()}
    assert summaries["post", "/api/works"] == "Create a work."
    assert paths["/api/system/health"]["get"]["description"] == "This needs no token."
    assert {route: text for route, text in summaries.items() if not re.fullmatch(r"[A-Z].{5,100}\.", text)} == {}
