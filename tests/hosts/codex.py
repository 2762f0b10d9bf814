"""Codex CLI, in both of its ways to call tools."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from host import PluginHost
from machine import Dialogue
from model import Json, ToolCall


def ask(server: Dialogue, method: str, params: Json) -> Json:
    server.send({"id": method, "method": method, "params": params})
    while (reply := server.receive()).get("id") != method:
        pass
    if "error" in reply:
        raise AssertionError(f"Codex refused {method}: {reply['error']}")
    result: Json = reply["result"]
    return result


class Codex(PluginHost):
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

    def install(self) -> None:
        super().install()
        self.review_hooks()

    def review_hooks(self) -> None:
        """Does what the person does under /hooks."""
        with self.app_server() as server:
            listed = ask(server, "hooks/list", {"cwds": [str(self.machine.project)]})["data"][0]["hooks"]
            trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed}
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
            ask(server, "config/batchWrite", {"edits": [edit]})

    def attend(self, prompt: str, answer: Json) -> list[str]:
        forms = []
        with self.app_server() as server:
            thread = ask(server, "thread/start", {"approvalPolicy": "on-request", "sandbox": "workspace-write"})
            ask(server, "turn/start", {"threadId": thread["thread"]["id"], "input": [{"type": "text", "text": prompt}]})
            while (message := server.receive()).get("method") != "turn/completed":
                if message.get("method") == "mcpServer/elicitation/request":
                    forms.append(message["params"]["message"])
                    server.send({"id": message["id"], "result": answer})
        return forms

    @contextmanager
    def app_server(self) -> Iterator[Dialogue]:
        with self.machine.dialogue(self.word, "app-server") as server:
            ask(server, "initialize", {"clientInfo": {"name": "test", "version": "1"}})
            yield server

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
