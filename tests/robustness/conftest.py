import pytest
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants


@pytest.fixture(autouse=True)
def examples_follow_from_the_seed_alone(monkeypatch):
    """Hypothesis also draws on the literals of whatever is imported, so a failure would not repeat in a shorter run."""
    monkeypatch.setattr(providers, "_get_local_constants", Constants)
    monkeypatch.setattr(providers, "CONSTANTS_CACHE", {})
