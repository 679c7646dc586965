import json

import pytest
from click.testing import CliRunner

from memorytalk.cli.root import cli
from tests.server.conftest import shared  # noqa: F401


@pytest.fixture
def run(request):
    """The CLI in this process, which is quick, against the file's one server."""
    runner = CliRunner(env={"MEMORY_TALK_HOME": str(request.getfixturevalue("shared").home)}, catch_exceptions=False)
    return lambda *arguments, stdin=None: runner.invoke(cli, arguments, input=stdin)


@pytest.fixture
def data(run):
    def data(*arguments, **options):
        result = run(*arguments, "--json", **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return data


@pytest.fixture
def work(data):
    return data("work", "create", "--goal", "Ship the release")["id"]
