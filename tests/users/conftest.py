import pytest


@pytest.fixture(params=["fs", "sqlite", "postgresql"])
def instance(request, make_instance):
    """Every scenario here runs on each store."""
    if request.param == "postgresql":
        return make_instance(MEMORY_TALK_DATABASE_URL=request.getfixturevalue("postgres_url"))
    return make_instance(MEMORY_TALK_STORE=request.param)
