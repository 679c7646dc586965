"""Every route that reads answers on PostgreSQL, in a home that has been used."""

import json
import re
from dataclasses import replace

import pytest
import sqlalchemy as sa

from memorytalk.errors import Proposed
from memorytalk.knowledge.metas.decisions import DecisionRequest
from memorytalk.works.tables import receipts
from tests.knowledge.metas.desk import Desk
from tests.support import make_repository

ENDLESS = {"/api/events"}


@pytest.fixture
def instance(make_instance, postgres_url):
    return make_instance(MEMORY_TALK_DATABASE_URL=postgres_url)


@pytest.fixture
def names(instance):
    """Fills the home, and gives a value for each parameter that a route requires."""
    shop = str(make_repository(instance.root / "shop"))
    with instance.workbench() as bench:
        person = bench.accounts.owner("admin")
        work = bench.works.create("Tame the retries", by=person).id
        agent = replace(person, through_agent=True, work=work, directory=shop)
        bench.meta_writer.decide("shop/retries", DecisionRequest(choose="Retry payments twice."), by=person)
        with pytest.raises(Proposed):
            Desk(bench, agent).edit("card", "shop/retries", "Retry once.")
        memory = bench.memory_actions.remember("Payments are slow on Mondays.", by=agent).id
        for event, prompt in (("SessionStart", ""), ("UserPromptSubmit", "retry payments"), ("UserPromptSubmit", "zq")):
            payload = {"hook_event_name": event, "session_id": "s1", "cwd": shop, "prompt": prompt}
            bench.hooks.handle("claude", payload, deadline=None, by=agent)
    found = {"path": "shop/retries", "card": "shop/retries", "layer": "card", "memory_id": memory, "item_id": memory}
    return found | {"work": work, "work_id": work, "name": "shop", "project": "shop", "q": "retry", "query": "retry"}


def test_a_sum_is_an_integer(bench):
    total = bench.stores.databases["works"].value(sa.select(sa.func.sum(sa.cast(7, receipts.c.tokens.type))))
    assert json.dumps(total) == "7"


def test_every_route_that_reads_answers(instance, names):
    instance.start()
    assert instance.json("report")["helping"]["tokens"] > 0
    statuses = {}
    with instance.http(instance.json("key", "create")["token"]) as http:
        for route, methods in http.get("/openapi.json").json()["paths"].items():
            if "get" in methods and route not in ENDLESS:
                required = [each for each in methods["get"].get("parameters", []) if each.get("required")]
                query = {each["name"]: names.get(each["name"], "1") for each in required if each["in"] == "query"}
                address = re.sub(r"{(\w+)}", lambda found: names.get(found[1], "1"), route)
                statuses[route] = http.get(address, params=query).status_code
    assert {route: status for route, status in statuses.items() if status >= 500} == {}
    assert list(statuses.values()).count(200) > len(statuses) * 2 / 3, statuses
