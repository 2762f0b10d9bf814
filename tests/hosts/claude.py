"""Claude Code."""

from host import PluginHost
from model import Json, ToolCall


class Claude(PluginHost):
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

    def attend(self, prompt: str, answer: Json) -> list[str]:
        forms = []
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        with self.machine.dialogue(self.word, "--print", *streams, "--allowedTools", self.server) as claude:
            claude.send({"type": "user", "message": {"role": "user", "content": prompt}})
            while (message := claude.receive())["type"] != "result":
                if message["type"] == "control_request" and message["request"]["subtype"] == "elicitation":
                    forms.append(message["request"]["message"])
                    response = {"subtype": "success", "request_id": message["request_id"], "response": answer}
                    claude.send({"type": "control_response", "response": response})
        return forms

    def write(self, name: str, line: str) -> ToolCall:
        return ToolCall("Write", {"file_path": str(self.machine.project / name), "content": f"{line}\n"})

    def shell(self, command: str) -> ToolCall:
        return ToolCall("Bash", {"command": command})

    def tool(self, name: str, arguments: Json) -> ToolCall:
        return ToolCall(f"{self.server}__{name}", arguments)
