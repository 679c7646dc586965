"""Each page's blocks run in order, in one shell. The README's are run by tests/install, and benchmarks by hand."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from tests.docs.manual import DOCS, blocks
from tests.support import ROOT, make_repository
from tests.support.instance import Instance

WITH_EXAMPLES = [page for page in DOCS if page.stem != "benchmarks" and any(block.runs for block in blocks(page))]
# What could reach beyond the test's own server, or start another.
OUT_OF_BOUNDS = re.compile(
    r"\b(https?|ssh|git|postgres\w*)://|\w@\w|\b(sudo|docker|ssh|pip|host add|server \w*start)\b|_LLM_|_EMBEDDINGS"
)
USUAL_ADDRESS = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """The machine of someone who follows the manual, with all that its examples take for granted."""
    with closing(Instance(tmp_path_factory.mktemp("reader"))) as instance:
        root = instance.root
        stand_in = shlex.join([sys.executable, "-I", "-S", str(ROOT / "tests/app/agent_control/stand_in.py")])
        for agent, program in {"claude": f'{stand_in} "$@"', "codex": "cat", "kimi": "cat"}.items():
            instance.program(agent, f'[ "$1" = --version ] && exec echo 1.0.0\nexec {program}')
        make_repository(root / "shop")
        shutil.copytree(ROOT / "layers", root / "layers")
        for name, text in {
            ".gitconfig": "[user]\nname = Reader\nemail = reader@example.com\n",
            "Downloads/contract.pdf": "%PDF-1.7\n",
            "shop/docs/adr/1.md": "# Use a queue\n",
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        shutil.make_archive(root / "Downloads/export", "zip", ROOT / "tests/cli/importers/samples/chatgpt")
        shutil.copytree(ROOT / "tests/works/trace/samples/claude", root / ".claude/projects/shop")
        yield instance.start()


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_work(reader, page):
    steps = [
        f"python -c {shlex.quote(block.code)}" if block.language == "python" else block.code
        for block in blocks(page)
        if block.runs
    ]
    script = "\n".join(steps)
    assert not OUT_OF_BOUNDS.search(script.replace(USUAL_ADDRESS, "")), "Put `<!-- not run: REASON -->` above it."
    result = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script.replace(USUAL_ADDRESS, reader.url)],
        env=reader.env,
        cwd=reader.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr[-1500:] + result.stdout[-1500:]
