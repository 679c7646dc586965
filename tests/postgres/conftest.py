import pytest


@pytest.fixture
def instance(make_instance, postgres_url):
    return make_instance(MEMORY_TALK_DATABASE_URL=postgres_url)
