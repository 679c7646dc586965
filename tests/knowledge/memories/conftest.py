from tests.cli.conftest import data, run, work  # noqa: F401
from tests.server.conftest import shared  # noqa: F401
