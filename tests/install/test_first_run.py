import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memorytalk.cli.demo import shop
from tests.docs.manual import READMES
from tests.support import ROOT, git, make_repository


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_readme_example_works(first_run, page):
    first_run(Path(sys.executable).parent, page)


def test_after_connect_an_agent_is_told_what_the_readmes_show(instance):
    repository = shop.create(instance.root / shop.NAME)
    instance.cli("connect", cwd=repository)
    prompt = "Use a random idempotency key for each retry of a charge"
    payload = json.dumps({"session_id": "s1", "cwd": str(repository), "prompt": prompt})
    instance.cli("hook", "SessionStart", stdin=payload)
    output = instance.json("hook", "UserPromptSubmit", stdin=payload)
    told = output["hookSpecificOutput"]["additionalContext"]
    for page in READMES:
        text = page.read_text(encoding="utf-8")
        assert prompt in text and output["systemMessage"] in text
        assert re.sub(r"\d{4}-\d\d-\d\d", "2027-01-02", told.strip()) in text


@pytest.fixture
def clone(tmp_path):
    """The working tree, without what git ignores, such as the built page."""
    clone = tmp_path / "clone"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "A copy"]):
        git(clone, *command)
    return clone


@pytest.mark.installs
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_example_and_the_page_work_when_installed_elsewhere(
    first_run, instance, source, clone, tmp_path, make_environment, monkeypatch
):
    monkeypatch.setenv("PATH", str(ROOT / ".tools/node/bin"), prepend=os.pathsep)
    requirement = f"git+file://{clone}"
    if source == "wheel":
        # By way of the sdist, so that this fails if that lacks a file.
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, clone], check=True)
        (requirement,) = tmp_path.glob("*.whl")

    programs = make_environment(requirement, "-c", ROOT / "constraints.txt")
    shutil.rmtree(clone)
    first_run(programs)
    with instance.http() as browser:
        script = re.search(r'src="(/assets/.*?)"', browser.get("/").text)
        assert script, "The page was not built."
        assert browser.get(script[1]).status_code == 200


@pytest.mark.installs
def test_an_install_without_node_succeeds_and_says_how_to_get_the_page(make_instance, clone, tmp_path):
    packages = tmp_path / "packages"
    instance = make_instance(PYTHONPATH=str(packages))
    install = [sys.executable, "-m", "pip", "install", "-v", "--no-deps", "--no-compile", "--target", packages, clone]
    result = subprocess.run(install, env=os.environ | {"PATH": str(instance.bin)}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "The web page was not built" in result.stdout + result.stderr
    with instance.start().http() as browser:
        assert "needs Node" in browser.get("/").text


@pytest.mark.installs
def test_the_light_install_is_enough_for_a_laptop(make_instance, clone, make_environment):
    (packages,) = re.findall(r"^pip install ([a-z ]+)$", (ROOT / "docs/laptops.md").read_text(), re.MULTILINE)
    programs = make_environment(*packages.split(), "-c", ROOT / "constraints.txt")
    laptop, server = make_instance(), make_instance().start()
    install = [programs / "pip", "install", "-q", "--no-deps", clone]
    subprocess.run(install, env=os.environ | {"PATH": str(laptop.bin)}, check=True)
    server.client().users.add("alice", password="correct horse")
    repository = make_repository(laptop.root / "shop")
    (memories := laptop.root / ".claude/projects/-shop/memory").mkdir(parents=True)
    (memories / "tools.md").write_text("---\nname: Tools\n---\nUse pnpm.\n")
    for command in (
        ["login", "--server", server.url, "alice", "--password", "correct horse"],
        ["connect", "codex"],
        ["connect"],
        ["project", "learn"],
        ["import", "claude-code"],
        ["recall", "anything"],
        ["check"],
        ["doctor"],
        ["disconnect"],
    ):
        subprocess.run([programs / "memory.talk", *command], env=laptop.env, cwd=repository, check=True)
    assert [project.name for project in server.client().projects()] == ["shop"]
