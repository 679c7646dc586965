import pytest


@pytest.fixture(params=["fs", "sqlite"])
def instance(request, make_instance):
    """Every scenario here runs on both stores."""
    return make_instance(MEMORY_TALK_STORE=request.param)
