"""The Open Memory Protocol (OMP), served under `/v1`. Unlike the rest of the API, its replies have no envelope."""

from fastapi import FastAPI

from memorytalk.server.http.omp import conversations, exchange, health, memories, model_routes


def install(app: FastAPI) -> None:
    for module in (health, memories, exchange, conversations, model_routes):
        app.routes.extend(module.routes.routes)
