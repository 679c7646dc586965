import pytest
from click.testing import CliRunner

from memorytalk.cli.root import cli


@pytest.fixture
def run(instance, monkeypatch):
    """The CLI in this process, with no server, and none of the developer's own settings within its reach."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "KIMI_CODE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    runner = CliRunner(env=instance.env, catch_exceptions=False)
    return lambda *arguments, **variables: runner.invoke(cli, arguments, env=variables)


@pytest.fixture
def save(instance):
    def save(name, text):
        file = instance.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    return save
