"""How a person sets up each host and runs one prompt in it."""

import json
import os
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from machine import PATIENCE_SECONDS, Machine
from model import FINAL_ANSWER, Json, ToolCall

REPOSITORY = Path(__file__).resolve().parents[2]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


class Host(ABC):
    word: str
    # The program, within the pinned packages.
    pattern: str
    plugin_verb: str

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        machine.put_on_path(next(Path(os.environ["HOST_PACKAGES"]).glob(self.pattern)))
        self.configure()

    def install_from_marketplace(self) -> None:
        self.machine.run(self.word, "plugin", "marketplace", "add", REPOSITORY)
        self.machine.run(self.word, "plugin", self.plugin_verb, "memcourt@memcourt")

    def session(self, prompt: str, *script: ToolCall | None) -> list[str]:
        """All the text that the model was sent, for each request in turn. `None` answers the user."""
        model = self.machine.model
        model.script, model.received = list(script), []
        printed = self.machine.run(*self.command(prompt))
        if FINAL_ANSWER not in printed or model.script:
            raise AssertionError(f"{self.word} stopped before {model.script}, and printed:\n{printed}")
        return ["\n".join(strings(request)) for request in model.received]

    @abstractmethod
    def configure(self) -> None: ...

    @abstractmethod
    def command(self, prompt: str) -> list[str]: ...

    @abstractmethod
    def write(self, name: str, line: str) -> ToolCall: ...

    @abstractmethod
    def shell(self, command: str) -> ToolCall: ...

    @abstractmethod
    def tool(self, name: str, arguments: Json) -> ToolCall: ...


class Codex(Host):
    word = "codex"
    pattern = "@openai/codex-*/vendor/*/bin/codex"
    plugin_verb = "add"
    # The one bundled model that calls tools directly.
    model_setting = 'model = "gpt-5.5"'

    def configure(self) -> None:
        self.machine.environment["SCRIPTED_KEY"] = "dummy"
        provider = f'name = "scripted", base_url = "{self.machine.model.url}/v1", env_key = "SCRIPTED_KEY"'
        lines = [
            self.model_setting,
            'model_provider = "scripted"',
            f'model_providers.scripted = {{ {provider}, wire_api = "responses" }}',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            f'[projects."{self.machine.project}"]',
            'trust_level = "trusted"',
        ]
        (self.machine.home / ".codex").mkdir()
        (self.machine.home / ".codex/config.toml").write_text("\n".join(lines) + "\n")

    def review_hooks(self) -> None:
        """Does what the person does under /hooks."""
        listed = self.ask_app_server("hooks/list", {"cwds": [str(self.machine.project)]})["data"][0]["hooks"]
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
        self.ask_app_server("config/batchWrite", {"edits": [edit]})

    def ask_app_server(self, method: str, params: Json) -> Json:
        greeting = {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
        with subprocess.Popen(
            [self.word, "app-server"],
            cwd=self.machine.project,
            env=self.machine.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            watchdog = threading.Timer(PATIENCE_SECONDS, server.kill)
            watchdog.start()
            try:
                for message in (greeting, {"id": 1, "method": method, "params": params}):
                    print(json.dumps(message), file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout or [])
                result: Json = next(reply for reply in replies if reply.get("id") == 1)["result"]
                return result
            finally:
                watchdog.cancel()
                server.terminate()

    def command(self, prompt: str) -> list[str]:
        return [self.word, "exec", "--sandbox", "workspace-write", prompt]

    def write(self, name: str, line: str) -> ToolCall:
        return ToolCall("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\n")

    def shell(self, command: str) -> ToolCall:
        return ToolCall("exec_command", {"cmd": command})

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return ToolCall(name, arguments, "mcp__memcourt")


class CodexInCodeMode(Codex):
    """With its default model, Codex calls tools from JavaScript that the model writes."""

    model_setting = ""

    def write(self, name: str, line: str) -> ToolCall:
        return self.as_code(super().write(name, line))

    def shell(self, command: str) -> ToolCall:
        return self.as_code(super().shell(command))

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return self.as_code(super().tool(name, arguments))

    @staticmethod
    def as_code(call: ToolCall) -> ToolCall:
        name = "__".join(filter(None, [call.namespace, call.name]))
        return ToolCall("exec", f"text(await tools.{name}({json.dumps(call.arguments)}))")


class Claude(Host):
    word = "claude"
    pattern = "@anthropic-ai/claude-code-*/claude"
    plugin_verb = "install"
    server = "mcp__plugin_memcourt_memcourt"

    def configure(self) -> None:
        self.machine.environment |= {
            "ANTHROPIC_BASE_URL": self.machine.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self, prompt: str) -> list[str]:
        return [self.word, "--print", prompt, "--allowedTools", f"Bash,Write,{self.server}"]

    def write(self, name: str, line: str) -> ToolCall:
        return ToolCall("Write", {"file_path": str(self.machine.project / name), "content": f"{line}\n"})

    def shell(self, command: str) -> ToolCall:
        return ToolCall("Bash", {"command": command})

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return ToolCall(f"{self.server}__{name}", arguments)
