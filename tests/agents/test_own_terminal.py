"""Real agents in a person's own terminal: whose their commands are, and who reads what is said to them."""

import subprocess

from tests.privacy.people import until_stored

# How each runs one prompt with its tools allowed, and how it goes on with its last conversation.
HEADLESS = {
    "claude": (["-p", "{}"], ["--continue", "-p", "{}"]),
    "codex": (["exec", "--sandbox", "danger-full-access", "{}"], ["exec", "resume", "--last", "{}"]),
    "copilot": (["--allow-all", "-p", "{}"], ["--continue", "-p", "{}"]),
    "gemini": (["--yolo", "-p", "{}"], ["--resume", "latest", "-p", "{}"]),
    "kimi": (["-p", "{}"], ["--continue", "-p", "{}"]),
    "opencode": (["run", "{}"], ["run", "--continue", "{}"]),
    "qwen": (["--yolo", "-p", "{}"], ["--continue", "-p", "{}"]),
}


def command(agent, prompt, *, resumed=False):
    return [agent, *(word.format(prompt) for word in HEADLESS[agent][resumed])]


def in_terminal(lab, *argv):
    subprocess.run(argv, env=lab.instance.env, cwd=lab.repository, stdin=subprocess.DEVNULL, check=True)


def test_its_command_is_its_own_even_with_an_empty_environment(lab, agent):
    for name in (".claude/settings.json", ".config/opencode/opencode.json"):  # Nobody is there to answer a question.
        (lab.root / name).write_text((lab.root / name).read_text().replace('"ask"', '"allow"'))
    lab.instance.cli("connect", agent)
    variables = " ".join(f"{name}={lab.instance.env[name]}" for name in ("PATH", "MEMORY_TALK_HOME"))
    write = f"env -i {variables} memory.talk meta write card shop/its --body Hello"
    lab.model.rules = {"write a card": [{"shell": write}, {"text": "Written."}]}
    in_terminal(lab, *command(agent, "write a card"))
    assert lab.api.metas.read("card", "shop/its").standing == "unreviewed"


def test_only_what_is_said_under_run_work_is_the_teams(lab, agent):
    work = lab.api.works.create("Ship the release").id
    in_terminal(lab, *command(agent, "before"))
    lab.instance.cli("run", "--work", work, "--", *command(agent, "inside", resumed=True), cwd=lab.repository)
    in_terminal(lab, *command(agent, "between", resumed=True))
    lab.instance.cli("run", "--work", work, "--", *command(agent, "again", resumed=True), cwd=lab.repository)
    stored = until_stored(lab.instance, "inside", "again")
    assert {prompt for prompt, (_, its_work, _) in stored.items() if its_work} == {"inside", "again"}
    assert {project for *_, project in stored.values()} == {"shop"}
