"""A home in which the agents are set up as a user would have them, but for the mock model."""

import hashlib
import json

import psutil
import tomlkit

from memorytalk.agents.codex import hook_trust
from tests.support import ROOT, git, make_repository, wait_until
from tests.support.mock_model import MockModel

TOOLS = ROOT / ".tools"
KEY = "dummy-key-for-the-mock-0123456789"
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "kimi": ".kimi-code/config.toml",
    "qwen": ".qwen/settings.json",
    "copilot": ".copilot/hooks/own.json",
    "opencode": ".config/opencode/plugins/own.js",
}


def remembering(quote, **more):
    """A step in which the model says that the person gave an instruction in these words."""
    return {"tool": "mcp__memory_talk__remember", "input": {"text": quote, "quote": quote, **more}}


def reading(agent, file):
    """A step in which the model reads a file."""
    return {
        "claude": {"tool": "Read", "input": {"file_path": str(file)}},
        "kimi": {"tool": "Read", "input": {"path": file.name}},
        "gemini": {"tool": "read_file", "input": {"file_path": file.name}},
        "qwen": {"tool": "read_file", "input": {"file_path": str(file)}},
        "copilot": {"tool": "None_view", "input": {"path": str(file)}},
        "opencode": {"tool": "None_read", "input": {"filePath": str(file)}},
        "codex": {"shell": f"cat {file.name}"},
    }[agent]


def standings(api):
    return {memory.content: memory.standing for memory in api.memories.page().memories if not memory.is_note}


def wait_for_kimis_hooks():
    """Kimi does not wait for its hook after a tool call. A real model is slower than that hook, but the mock is not."""

    def is_running():
        commands = (" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))
        return any("hook.py" in command and "--agent kimi" in command for command in commands)

    wait_until(lambda: not is_running(), "Kimi's hooks to finish")


class Lab:
    def __init__(self, instance):
        self.instance, self.root, self.model = instance, instance.root, MockModel(wait_for_kimis_hooks)
        self.repository = make_repository(self.root / "shop")
        for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
            (self.repository / name).write_text("The repository's own instructions.\n")
        git(self.repository, "add", ".")
        git(self.repository, "commit", "-m", "Instruct the agents")
        (self.root / "tmp").mkdir(mode=0o700)
        instance.env |= {
            "PATH": f"{TOOLS}/agents/node_modules/.bin:{TOOLS}/node/bin:{instance.env['PATH']}",
            "SHELL": "/bin/bash",
            **dict.fromkeys(["TMPDIR", "XDG_RUNTIME_DIR", "CLAUDE_CODE_TMPDIR"], str(self.root / "tmp")),
        }
        self.own_hook = {"type": "command", "command": f"touch {self.root}/own-hook-ran", "timeout": 10}
        self._set_up_claude()
        self._set_up_codex()
        self._set_up_kimi()
        self._set_up_qwen()
        self._set_up_gemini()
        self._set_up_copilot()
        self._set_up_opencode()
        instance.cli("server", "start", "--port", "0")
        instance.client().users.add("alice")
        self.api = instance.client(user="alice")

    def open(self, agent, goal="Tune the payment retries", **options):
        work = self.api.works.create(goal).id
        return Seat(self, self.api.worklets.attach(work, f"{agent}://{self.repository}", **options))

    def _write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(tomlkit.dumps(content) if path.endswith(".toml") else json.dumps(content))

    def _set_up_claude(self):
        self.instance.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        self.instance.env |= dict.fromkeys(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"], "1")
        seen = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []}}
        self._write(".claude.json", seen | {"projects": {str(self.repository): {"hasTrustDialogAccepted": True}}})
        hooks = {"UserPromptSubmit": [{"hooks": [self.own_hook]}]}
        self._write(SETTINGS["claude"], {"permissions": {"ask": ["Bash"]}, "hooks": hooks})

    def _set_up_codex(self):
        self.instance.env["MOCK_KEY"] = KEY
        self._write(SETTINGS["codex"], {"hooks": {"UserPromptSubmit": [{"hooks": [self.own_hook]}]}})
        provider = {"name": "mock", "base_url": f"{self.model.url}/v1", "wire_api": "responses", "env_key": "MOCK_KEY"}
        config = {
            "model": "gpt-6.1-sol",
            "model_provider": "mock",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "features": {"plugins": False, "daemon_auto_start": False, "daemon_updates": False},
            "model_providers": {"mock": provider},
            "projects": {str(self.repository): {"trust_level": "trusted"}},
            "hooks": {
                "state": dict([hook_trust(str(self.root / SETTINGS["codex"]), "UserPromptSubmit", 0, self.own_hook)])
            },
        }
        self._write(".codex/config.toml", config)

    def _set_up_kimi(self):
        self.instance.env |= {"KIMI_MODEL_NAME": "mock-model", "KIMI_MODEL_BASE_URL": f"{self.model.url}/v1"}
        self.instance.env |= {"KIMI_MODEL_API_KEY": KEY, "KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        self._write(SETTINGS["kimi"], {"hooks": [{"event": "UserPromptSubmit", "command": self.own_hook["command"]}]})
        digest = hashlib.sha256(str(self.repository).encode()).hexdigest()[:12]
        self._write(f".kimi-code/workspace-trust/wd_shop_{digest}", {"root": str(self.repository), "trustedAt": 1})

    def _set_up_qwen(self):
        self.instance.env |= {"OPENAI_BASE_URL": f"{self.model.url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"}
        settings = {
            "$version": 4,
            "general": {"enableAutoUpdate": False},
            "tools": {"approvalMode": "auto-edit"},
            "ui": {"enableFollowupSuggestions": False},
            "memory": {"enableManagedAutoMemory": False},
            "hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": self.own_hook["command"]}]}]},
        }
        self._write(SETTINGS["qwen"], settings)

    def _set_up_gemini(self):
        self.instance.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "general": {"enableAutoUpdate": False, "defaultApprovalMode": "auto_edit"},
            "privacy": {"usageStatisticsEnabled": False},
            "hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": self.own_hook["command"]}]}]},
        }
        self._write(SETTINGS["gemini"], settings)
        self._write(".gemini/trustedFolders.json", {str(self.repository): "TRUST_FOLDER"})

    def _set_up_copilot(self):
        self.instance.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "mock",
        }
        self._write(".copilot/config.json", {"trustedFolders": [str(self.repository)], "banner": "never"})
        self._write(
            SETTINGS["copilot"],
            {"version": 1, "hooks": {"userPromptSubmitted": [{"type": "command", "bash": self.own_hook["command"]}]}},
        )

    def _set_up_opencode(self):
        # With any plugin, it would wait for a package from the network.
        self.instance.env |= {
            "npm_config_offline": "true",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"mock": {}},
        }
        self._write(
            ".config/opencode/opencode.json",
            {"model": "m/mock", "provider": {"m": provider}, "permission": {"bash": "ask"}},
        )
        (plugin := self.root / SETTINGS["opencode"]).parent.mkdir()
        plugin.write_text(f"export const Own = async ({{ $ }}) => (await $`{self.own_hook['command']}`, {{}});")


class Seat:
    """A person in front of one worklet."""

    def __init__(self, lab, worklet):
        self.lab, self.worklets = lab, lab.api.worklets
        self.work, self.agent = worklet.id.rpartition("-")[0], worklet.scheme
        self.ids = (self.work, worklet.id)

    def screen(self):
        return "\n".join(filter(None, self.worklets.screen(*self.ids).text.splitlines()))

    def state(self):
        return self.worklets.get(*self.ids).state

    def until(self, condition, what):
        return wait_until(condition, lambda: f"{what}; it is {self.state()} and shows:\n{self.screen()}", timeout=60)

    def reaches(self, *states):
        return self.until(lambda: (state := self.state()) in states and state, " or ".join(states))

    def send(self, text, **options):
        return self.worklets.send(*self.ids, text, **options)

    def press(self, *keys):
        self.worklets.press(*self.ids, *keys)

    def ask(self, text):
        """One whole turn. Gives the model's last request."""
        self.reaches("idle")
        assert self.send(text).confirmed
        assert self.worklets.wait(*self.ids, seconds=90).state == "idle", self.screen()
        return self.lab.model.requests[-1]

    def approve_tool(self):
        """Kimi has no way to allow one server's tools beforehand."""
        if self.agent == "kimi":
            self.until(lambda: "Approve once" in self.screen(), "a question")
            self.press("Enter")

    def approve_until(self, answer):
        """Allow each tool that the agent asks about, until it gives this answer."""

        def has_answered():
            if self.state() == "blocked":  # A dialog ignores keys for its first moment.
                self.press("Enter")
            return ("assistant", answer) in self.rounds()

        self.until(has_answered, f"the answer {answer!r}")

    def rounds(self):
        return [(each.role, each.text.strip()) for each in self.worklets.rounds(*self.ids)]
