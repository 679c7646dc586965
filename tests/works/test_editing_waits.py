"""Adding or removing one wait leaves the others alone, whoever else edits them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from memorytalk.errors import Conflict


def test_edits_that_arrive_together_are_all_applied(server):
    api = server.client()
    old, *new = (api.works.create(f"Step {number}").id for number in range(7))
    work = api.works.create("Ship", after=[old]).id
    edits = [{"remove_after": [old[-8:]]}, *({"add_after": [each]} for each in new)]
    with ThreadPoolExecutor(len(edits)) as pool:
        list(pool.map(lambda edit: api.works.update(work, **edit), edits))
    assert api.works.get(work).after == sorted(new)
    server.cli("work", "set", work, "--add-after", old, "--add-after", new[1], "--remove-after", new[0])
    assert api.works.get(work).after == sorted([old, *new[1:]])
    assert "at least one option" in server.run("work", "set", work).stderr


def test_a_refused_addition_removes_nothing(server):
    api = server.client()
    old = api.works.create("Build").id
    work = api.works.create("Ship", after=[old]).id
    with pytest.raises(Conflict, match="cycle"):
        api.works.update(work, add_after=[work], remove_after=[old])
    assert api.works.get(work).after == [old]
