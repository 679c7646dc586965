from fastapi import FastAPI
from fastapi.testclient import TestClient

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
