"""Gemini CLI."""

import json
import shutil
from pathlib import Path

from host import Host
from model import GEMINI_MODEL, Json, ToolCall


class Gemini(Host):
    word = "gemini"
    pattern = ".bin/gemini"

    def configure(self) -> None:
        self.machine.put_on_path(Path(shutil.which("node") or "node"))
        self.machine.environment |= {
            "GOOGLE_GEMINI_BASE_URL": self.machine.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            # Otherwise it starts itself a second time, only to have more memory.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (self.machine.home / ".gemini").mkdir()
        (self.machine.home / ".gemini/settings.json").write_text(json.dumps(settings, indent=2))

    def command(self, prompt: str) -> list[str]:
        return [self.word, "--model", GEMINI_MODEL, "--approval-mode", "yolo", "--prompt", prompt]

    def write(self, name: str, line: str) -> ToolCall:
        return ToolCall("write_file", {"file_path": name, "content": f"{line}\n"})

    def shell(self, command: str) -> ToolCall:
        return ToolCall("run_shell_command", {"command": command})

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return ToolCall(f"mcp_memcourt_{name}", arguments)
