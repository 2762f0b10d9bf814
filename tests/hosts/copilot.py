"""Copilot CLI."""

from host import Host
from model import Json, ToolCall


class Copilot(Host):
    word = "copilot"
    pattern = "@github/copilot-*/copilot"

    def configure(self) -> None:
        self.machine.environment |= {
            "COPILOT_PROVIDER_BASE_URL": f"{self.machine.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            # The program unpacks itself here, which is too slow to do for each test.
            "XDG_CACHE_HOME": str(self.packages / ".cache"),
        }

    def command(self, prompt: str) -> list[str]:
        return [self.word, "--allow-all-tools", "--prompt", prompt]

    def write(self, name: str, line: str) -> ToolCall:
        return ToolCall("create", {"path": str(self.machine.project / name), "file_text": f"{line}\n"})

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "A command"})

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return ToolCall(f"memcourt-{name}", arguments)
